"""The TeX of a BibTeX field as text, or with the few tags that CSL knows."""

import re

from reroll.text.scanner import TEX_FORMULA, group_end
from reroll.text.tex import words

_TAGS = {
    "emph": "i",
    "textit": "i",
    "textbf": "b",
    "textsubscript": "sub",
    "textsuperscript": "sup",
}
# What is not ordinary text: a formula, a command with its braces, or a group.
_SPECIAL = re.compile(rf"{TEX_FORMULA}|(?:\\(?P<command>[A-Za-z]+)\s*|\\[^{{}}A-Za-z])?\{{|\\.")
_ADDRESS = re.compile(r"\\url\s*\{([^{}]*)\}")
_WORD = re.compile(r"<[^>]*>|[\w’']+")
_KEEP, _KEPT = '<span class="nocase">', "</span>"


def plain(tex: str) -> str:
    pieces = _ADDRESS.split(tex)
    pieces[::2] = map(_text, pieces[::2])
    return "".join(pieces).strip()


def _text(tex: str) -> str:
    tex = re.sub(r"\\href\s*\{[^{}]*\}", "", tex)
    tex = re.sub(r"\\((?:La|Bib)?TeX)\b", r"{\1}", tex)
    if not re.search(rf"[\\{{}}]|{TEX_FORMULA}", tex):
        tex = tex.replace("$", r"\$")
    text = words(re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", tex))
    for typed, sign in (("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("~", "\xa0")):
        text = text.replace(typed, sign)
    return text


def marked_up(tex: str, to_sentence_case: bool = False) -> str:
    """Braces keep the case of what they hold, except those of an accent, as in `{\\"O}`."""
    html = _with_tags(tex).strip()
    html = re.sub(rf"(\w*){_KEEP}(\w+){_KEPT}(\w*)", rf"{_KEEP}\1\2\3{_KEPT}", html)  # {M}arkov
    return _in_sentence_case(html) if to_sentence_case else html


def _with_tags(tex: str) -> str:
    html, start = "", 0
    position = 0
    while found := _SPECIAL.search(tex, position):
        position = found.end()
        if found[0].startswith("$"):
            part = _KEEP + _text(found[0]) + _KEPT
        elif found[0].endswith("{") and found[0] != r"\{":
            position = group_end(tex, found.end() - 1) or len(tex)
            inner = tex[found.end() : position - 1]
            if tag := _TAGS.get(found["command"]):
                part = f"<{tag}>{_with_tags(inner)}</{tag}>"
            elif found["command"] == "url":
                part = _KEEP + inner + _KEPT
            elif italic := re.match(r"\\(?:em|it|itshape)\b\s*", inner):
                part = f"<i>{_with_tags(inner[italic.end() :])}</i>"
            elif found[0] == "{" and inner and not inner.startswith("\\"):
                part = _KEEP + _with_tags(inner) + _KEPT
            else:
                continue
        else:
            continue
        html += _text(tex[start : found.start()]) + part
        start = position
    return html + _text(tex[start:])


def _in_sentence_case(html: str) -> str:
    """A Capitalised word loses its capital, unless it starts the title or a part of it."""
    depth = 0  # of the spans that keep their case
    previous_end = None

    def lowered(found: re.Match[str]) -> str:
        nonlocal depth, previous_end
        word = found[0]
        if word.startswith("<"):
            depth += {_KEEP: 1, _KEPT: -1}.get(word, 0)
            return word
        is_first = previous_end is None or re.search(
            r"[:.?!]\s", html[previous_end : found.start()]
        )
        previous_end = found.end()
        is_capitalised = word[0].isupper() and word[1:] == word[1:].lower()
        if depth or is_first:
            return word
        if is_capitalised and not any(map(str.isdigit, word)):
            return word.lower()
        return word

    return _WORD.sub(lowered, html)
