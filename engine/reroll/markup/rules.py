"""Helpers for writing a rule: register how its tokens are read, and use markdown-it's state."""

from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reroll import limits
from reroll.document.nodes import Node, Nodes
from reroll.errors import Place, ReportError
from reroll.markup.reader import Reader

# Pass this for a block that may start straight after a paragraph, with no blank line.
INTERRUPTS: Any = {"alt": ["paragraph", "reference", "blockquote", "list"]}

State = StateBlock | StateCore | StateInline


def reads(md: MarkdownIt, kind: str, read: Callable[[Reader, Token], Node | Nodes]) -> None:
    """Have `read` make the nodes for one kind of token.

    A token that opens something, such as `heading_open`, has its content as children.
    """
    md.options["readers"][kind] = read


def arranges(md: MarkdownIt, arrange: Callable[[Nodes], Nodes]) -> None:
    """Call `arrange` on each list of sibling nodes after they are read."""
    md.options["arrangers"].append(arrange)


def reader_of(state: State) -> Reader:
    reader: Reader = state.env["reader"]
    return reader


def place(token: Token) -> Place:
    found: Place = token.meta["place"]
    return found


def place_of_line(state: State, line: int) -> Place:
    found: Place = state.env["passage"].place_of(line)
    return found


def line_text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def leaf(state: StateBlock, kind: str, start: int, end: int, content: str = "") -> Token:
    """Push one token for the lines from `start` up to `end`, and move past them."""
    token = state.push(kind, "", 0)
    token.content = content
    token.map = [start, end]
    state.line = end
    return token


def too_deep(where: Place) -> ReportError:
    return ReportError(f"over the limit of {limits.NESTING} levels of nesting", where)
