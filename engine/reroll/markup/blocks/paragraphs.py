"""Paragraphs, with smart quotes and dashes, and warnings about likely typing mistakes."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore, smartquotes, text_join
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.markup import rules
from reroll.markup.inlines import images
from reroll.markup.reader import Reader
from reroll.text.passage import LIFTED_SLOT

_MISTAKES = (
    (
        re.compile(r"\A[A-Z]\. \S.*\n +(?:[-*+]|\w[.)]) "),
        "a capital letter and one space start no list, so the lines below run together",
        "put two spaces after `A.`",
    ),
    (
        re.compile(r"\n *(#{1,6} +\S|[-*+] +\S.*\n *[-*+] |1[.)] +\S.*\n *2[.)] )"),
        "this line continues the paragraph above it",
        "put a blank line above it to make it a heading or a list",
    ),
    (
        re.compile(r"(?<![\\$])\$\$(?!\$)"),
        "this $$ has no partner, and is printed as text",
        "close the formula with $$, and leave no blank line inside it",
    ),
)
_PRICE = r" ?\d[\d,.]*\s+[A-Za-z]{2}"
_DOLLAR_BEFORE_SLOT = re.compile(rf"(?<![\\$\w])\$(?![$)]|{_PRICE})[^$\n]*?{LIFTED_SLOT.pattern}")
_PUNCTUATION = re.compile(r"://\S*|---?|\.\.\.")  # an address stays as it is
_TYPESET = {"---": "—", "--": "–", "...": "…"}


def plugin(md: MarkdownIt) -> None:
    md.enable("smartquotes")
    md.inline.ruler.before("escape", "tie", _tie)
    md.core.ruler.before("text_join", "punctuation", _set_punctuation)
    md.core.ruler.before("text_join", "inner_prose", _finish_inner_prose)
    md.core.ruler.push("mistakes", _find_mistakes)
    rules.reads(md, "paragraph_open", _read)


def _read(reader: Reader, token: Token) -> n.Nodes:
    [inline] = token.children or []
    # HTML tags are not matched yet, because a closing tag may be in another paragraph.
    children = tuple(node for child in inline.children or () for node in reader.read(child))
    if figures := images.as_figures(reader, children):
        return figures
    children += token.meta["mistakes"]
    return (n.Paragraph(rules.place(token), children, is_tight=token.hidden),)


def _tie(state: StateInline, silent: bool) -> bool:
    """A backslash before a space makes a space that does not break."""
    if not state.src.startswith("\\ ", state.pos, state.posMax):
        return False
    if not silent:
        state.pending += "\xa0"
    state.pos += 2
    return True


def _all_tokens(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _all_tokens(token.children or [])


def _set_punctuation(state: StateCore) -> None:
    """Replace dashes and dots. markdown-it's own rule would also turn a question's (c) into ©."""
    for token in _all_tokens(state.tokens):
        if token.type == "text":
            token.content = _PUNCTUATION.sub(lambda m: _TYPESET.get(m[0], m[0]), token.content)


def _finish_inner_prose(state: StateCore) -> None:
    """Apply smart quotes inside images and inline footnotes, which markdown-it skips."""
    for holder in list(_all_tokens(state.tokens)):
        if holder.children and holder.type != "inline":
            prose = holder.copy(type="inline")
            for rule in smartquotes, text_join:
                rule(StateCore("", state.md, state.env, [prose]))
            holder.children = prose.children


def _find_mistakes(state: StateCore) -> None:
    for opening, text in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "paragraph_open":
            opening.meta["mistakes"] = tuple(_mistakes(state, text))


def _mistakes(state: StateCore, text: Token) -> Iterator[n.Notice]:
    """Warn about text that looks like a heading, a list or math, but is printed as prose."""
    prose = re.sub(r"(`++)[^`\n]*+\1", "", text.content)
    for pattern, message, hint in _MISTAKES:
        if mistake := pattern.search(prose):
            first_line = text.map[0] if text.map else 0
            line = first_line + prose.count("\n", 0, mistake.start() + 1)
            yield rules.reader_of(state).warning(message, rules.place_of_line(state, line), hint)
    reader = rules.reader_of(state)
    for dollar in _DOLLAR_BEFORE_SLOT.finditer(prose):
        lifted = reader.lifted[int(dollar[1])]
        if lifted.type == "latex":
            hint = "for math, put a $ on each side, with no space inside them"
            yield reader.warning("$ is printed as text here", rules.place(lifted), hint)
            break
