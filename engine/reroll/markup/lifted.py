"""Put back what was lifted out, typeset."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from reroll.markup import math, rules
from reroll.markup.latex_vocabulary import PAGE_BREAK, SWITCHES
from reroll.markup.manuscript import Lifted, Manuscript
from reroll.markup.rules import Inline
from reroll.text.passage import LIFTED_SLOT

_BLOCK_LATEX = re.compile(
    r"\\(begin|\w*page(break)?|[vm]\w*(space|skip|fill)|(small|big)skip|(sub)*section|centerline"
    r"|\w*command|def|DeclareMathOperator|usepackage|maketitle|tableofcontents|hrule|set\w+)\b"
)


def plugin(md: MarkdownIt) -> None:
    md.block.ruler.before("fence", "latex_block", _latex_block, rules.INTERRUPTS)
    rules.renders(
        md, "text", lambda manuscript, token, _: put_back(manuscript, escape(token.content, False))
    )
    rules.renders(md, "latex_block", _render_block)


def _latex_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line such as `\\newpage` stands alone, so a heading may follow it at once."""
    slot = LIFTED_SLOT.fullmatch(rules.line_text(state, start).rstrip())
    lifted = slot and state.env["manuscript"].lifted[int(slot[1])]
    if not (slot and lifted and lifted.kind == "latex" and _BLOCK_LATEX.match(lifted.source)):
        return False
    if state.is_code_block(start):
        return False
    if not silent:
        rules.leaf(state, "latex_block", start, start + 1, slot[0])
    return True


def _render_block(manuscript: Manuscript, token: Token, _: Inline) -> str:
    return put_back(manuscript, token.content)


def put_back(manuscript: Manuscript, html: str) -> str:
    return LIFTED_SLOT.sub(lambda slot: _typeset(manuscript, manuscript.lifted[int(slot[1])]), html)


def _typeset(manuscript: Manuscript, lifted: Lifted) -> str:
    match lifted.kind:
        case "inline":
            return math.inline(manuscript, lifted)
        case "display":
            return math.display(manuscript, lifted)
        case "code":
            return f"<code>{manuscript.attribute(lifted.source.strip('`').strip())}</code>"
        case "latex" if lifted.source == r"\newpage":
            return PAGE_BREAK
        case "latex":
            from reroll.markup.latex import convert  # most reports have none

            html = convert(manuscript, lifted)
            is_switch = lifted.source[1:] in SWITCHES or lifted.source.startswith("\\color{")
            return html.removesuffix("</span>") if is_switch else html  # to the paragraph's end
    return ""
