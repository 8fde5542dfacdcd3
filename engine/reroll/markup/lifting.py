"""Take math and LaTeX out of the text, so that markdown-it does not read them as Markdown.

This is called lifting. Each piece is replaced by a slot: a numbered placeholder for its token.
"""

import re
from collections.abc import Sequence

from reroll.markup.latex import syntax
from reroll.markup.reader import Reader
from reroll.text import scanner
from reroll.text.passage import Passage
from reroll.text.scanner import Rule, Span, matching

_TEX_QUOTES = Rule(
    "quotes", "``", matching(rf"``(?=\S)(?:[^`\n]|{scanner.SAME_PARAGRAPH})*?''(?!`)")
)
_ADDRESS = Rule(
    "address", r"\]\(|<\w+://", matching(rf"{scanner.LINK_TARGET}[^()\n]*+\)|<[^<>\s]*+>")
)
_HTML_CODE = Rule(
    "html",
    r"<(?i:pre|code|script|style)\b",
    matching(r"(?i)<(\w+)\b[^<]*+(?>(?:<(?!/?\1\b)[^<]*+)*)</\1>"),
)
_EQUATION_LABEL = re.compile(r"[ \t]*\n?[ \t]*\{ ?#eq[^\s{}]*(?: [^{}\n]*)?\}")
_CONDITION = re.compile(r"\\(if(?!f\b|thenelse)[a-zA-Z]*|else|fi)(?![a-zA-Z])")


def _end_of_iffalse(passage: Passage, start: int) -> int | None:
    r"""TeX skips all from `\iffalse` to its own `\else` or `\fi`, so it serves as a comment."""
    depth = 0
    for command in _CONDITION.finditer(passage.text, start):
        if command[1].startswith("if"):
            depth += 1
        elif depth == 1:
            return command.end()
        elif command[1] == "fi":
            depth -= 1
    return None


_IFFALSE = Rule("comment", r"\\iffalse(?![a-zA-Z])", _end_of_iffalse)


def markdown_rules(math: Sequence[Rule]) -> tuple[Rule, ...]:
    """The scanner's rules for Markdown, including a dialect's rules for math."""
    return (
        scanner.FENCE, scanner.INDENTED, _TEX_QUOTES, scanner.CODE_SPAN, scanner.COMMENT,
        _IFFALSE, _HTML_CODE, _ADDRESS, *math, *syntax.RULES,
    )  # fmt: skip


def lift(reader: Reader, passage: Passage, rules: Sequence[Rule] = ()) -> Passage:
    rules = rules or reader.md.options["spans"]
    text, position = passage.text, 0
    parts: list[str] = []
    places = [passage.places[0]]

    def keep(start: int, end: int) -> None:
        parts.append(text[start:end])
        places.extend(passage.places[passage.line_at(start) + 1 : passage.line_at(end) + 1])

    for span in scanner.scan(passage, rules, reader.job.dialect.forgives_faults):
        if span.start < position:
            continue
        keep(position, span.start)
        source, position = text[span.start : span.end], span.end
        if span.kind == "display_math" and (label := _EQUATION_LABEL.match(text, position)):
            source, position = source + label[0], label.end()
        is_safe_in_a_cell = span.kind == "code" and "|" not in source
        is_pre_in_a_line = source[:4].lower() == "<pre" and _line_start(text, span).strip(" \t>")
        if span.kind == "html" and is_pre_in_a_line:
            parts.append(reader.lift("html_inline", passage.cut(span.start, span.end)))
        elif span.kind in ("fence", "indented", "html") or is_safe_in_a_cell:
            keep(span.start, span.end)
        elif span.kind == "unclosed":
            replacement, position = _unclosed(reader, passage, span)
            parts.append(replacement)
            places.extend(passage.cut(span.start, position).places[1 : replacement.count("\n") + 1])
        elif span.kind == "doubled_math":  # Jupyter's \\( and \\[
            kind = "inline_math" if source[2] == "(" else "display_math"
            lines = passage.cut(span.start, position).places
            parts.append(reader.lift(kind, Passage(source[1:-3] + source[-2:], lines)))
        elif span.kind == "address":  # Pandoc allows spaces in an image's path
            parts.append(re.sub(r'^\]\(([^<"]* [^"]*\.\w{3,4})\)$', r"](<\1>)", source))
        elif span.kind == "comment" and (end := _end_of_own_line(text, span)):
            if _divides_lists(text, span):  # It stays, as an empty paragraph.
                parts.append(reader.lift("comment", passage.cut(span.start, span.end)) + "\n\n")
                places += [places[-1], places[-1]]
            parts[-1] = parts[-1].rstrip(" \t")
            position, places[-1] = end, passage.place_at(end)
        elif span.kind == "quotes":
            inner = lift(reader, passage.cut(span.start + 2, span.end - 2))
            parts.append(f"“{inner.text}”")
            places.extend(inner.places[1:])
        else:
            source = _without_quote_marks(text, span, source)
            lines = passage.cut(span.start, position).places
            parts.append(reader.lift(span.kind, Passage(source, lines)))
    keep(position, len(text))
    return Passage("".join(parts), tuple(places))


def _unclosed(reader: Reader, passage: Passage, span: Span) -> tuple[str, int]:
    """Return the text that replaces an unclosed opener, and the offset to continue from."""
    text, place = passage.text, passage.place_at(span.start)
    source = text[span.start : span.end]
    fence = re.search("```|~~~", source)
    if reader.md.options["closes_at_end"] and fence:
        return text[span.start :], len(text)
    starts_its_line = not _line_start(text, span).strip()
    if reader.md.options["closes_at_end"] and source == "<!--" and starts_its_line:
        message = "this comment is never closed with -->, so it hides the rest of its cell"
        return reader.lift("warning", Passage.at(place, message)), len(text)
    start = fence.start() if fence else 0  # Keep any `>` or list marker before the fence.
    opener = reader.lift("unclosed", Passage.at(place, source[start:]), span.fault)
    return source[:start] + opener, span.end


def _line_start(text: str, span: Span) -> str:
    before = text[max(span.start - 200, 0) : span.start]
    return before[before.rfind("\n") + 1 :]


def _end_of_own_line(text: str, span: Span) -> int | None:
    rest = re.compile(r"[ \t]*\n").match(text, span.end)
    return rest.end() if rest and not _line_start(text, span).strip() else None


def _divides_lists(text: str, span: Span) -> bool:
    """A comment between a blank line and an item starts a new list, with its own numbers."""
    indent = _line_start(text, span)
    follows_blank_line = re.search(
        r"\n[ \t]*\n[ \t]*\Z", text[max(span.start - 200, 0) : span.start]
    )
    item = re.compile(rf"(?:[ \t]*\n)+{indent}\(?(?:\d+|[a-zA-Z#]|[ivxIVX]+)[.)]\s")
    return bool(follows_blank_line and item.match(text, span.end))


def _without_quote_marks(text: str, span: Span, source: str) -> str:
    """The later lines of a formula inside a block quotation start with its `>` too."""
    if "\n" in source and (marks := re.match(r"( *>)+", _line_start(text, span))):
        return re.sub(rf"\n( *>){{,{marks[0].count('>')}}}", "\n", source)
    return source
