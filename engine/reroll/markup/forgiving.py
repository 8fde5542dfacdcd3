"""What Pandoc and Jupyter get past is a warning in their files, and an error in our templates."""

from collections.abc import Callable
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.errors import Fault, ReportError
from reroll.markup import rules
from reroll.markup.reader import Reader


def plugin(md: MarkdownIt) -> None:
    md.options["is_strict"] = False
    ruler = md.block.ruler
    div = ruler.getRules("")[ruler.get_active_rules().index("div")]
    ruler.at("div", partial(_div_or_prose, div), rules.INTERRUPTS)
    md.core.ruler.before("divs", "loose_divs", _close_divs)
    rules.reads(md, "unclosed", _read_unclosed)
    rules.reads(md, "warning", _read_warning)
    rules.reads(md, "latex", partial(_latex_or_text, md.options["readers"]["latex"]))


def _read_unclosed(reader: Reader, token: Token) -> n.Nodes:
    fault: Fault = token.meta["fault"]
    place = rules.place(token)
    warning = reader.warning(f"{fault.message}, so it is printed as text", place, fault.hint)
    return n.Value(place, token.content), warning


def _read_warning(reader: Reader, token: Token) -> n.Node:
    return reader.warning(token.content, rules.place(token), token.info)


def _latex_or_text(
    read: Callable[[Reader, Token], n.Node | n.Nodes], reader: Reader, token: Token
) -> n.Node | n.Nodes:
    """A backslash need not start LaTeX: it may be in a path, such as C:\\Users."""
    made = read(reader, token)
    if not isinstance(made, tuple) or len(made) != 1:
        return made
    [notice] = made
    if not isinstance(notice, n.Notice) or not notice.is_error:
        return made
    message = f"{notice.fault.message}, so it is printed as text"
    warning = reader.warning(message, notice.place, notice.fault.hint)
    return n.Value(notice.place, reader.plain(token.content)), warning


def _div_or_prose(
    div: RuleFuncBlockType, state: StateBlock, start: int, end: int, silent: bool
) -> bool:
    try:
        return div(state, start, end, silent)
    except ReportError:
        return False  # the colons are then in prose, which is warned of


def _close_divs(state: StateCore) -> None:
    """A div ends with whatever holds it, and a fence that closes nothing is dropped."""
    tokens: list[Token] = []
    opened: list[Token] = []
    for token in state.tokens:
        while opened and token.level < opened[-1].level:
            tokens += _missing_end(opened.pop())
        if token.type == "div_close" and not opened:
            tokens.append(_warning(token, "this ::: closes no div", "remove it"))
            continue
        if token.type == "div_open":
            opened.append(token)
        elif token.type == "div_close":
            opened.pop()
        tokens.append(token)
    while opened:
        tokens += _missing_end(opened.pop())
    state.tokens[:] = tokens


def _missing_end(opening: Token) -> list[Token]:
    message = "this div is never closed, so it takes all that follows"
    closing = opening.copy(type="div_close", meta={"place": rules.place(opening)})
    # Outside the div, which may be hidden with all that it took.
    return [closing, _warning(opening, message, "end it with a line of :::")]


def _warning(fence: Token, message: str, hint: str) -> Token:
    return fence.copy(type="warning", content=message, info=hint)
