"""Text LaTeX among Markdown."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.markup import rules
from reroll.markup.html.tags import Opening
from reroll.markup.latex import listings
from reroll.markup.latex.vocabulary import SWITCHES
from reroll.markup.reader import Reader
from reroll.text.passage import LIFTED_SLOT

_STANDS_ALONE = re.compile(
    r"%|\\(begin(group)?|endgroup|newtheorem|\w*page(break)?|[vm]\w*(space|skip|fill)|(small|big)skip|(sub)*section|centerline"
    r"|\w*command|def|DeclareMathOperator|usepackage|hrule|set\w+|(make)?title|author|date"
    r"|tableofcontents|listof(figures|tables)|printbibliography|addcontentsline)\b"
)


def plugin(md: MarkdownIt) -> None:
    md.block.ruler.before("fence", "latex_block", _block, rules.INTERRUPTS)
    rules.reads(md, "latex_block", lambda reader, token: reader.read(token.meta["lifted"]))
    rules.reads(md, "latex", _read)
    rules.reads(md, listings.RULE.kind, listings.read)


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line such as `\\newpage` stands alone, so a heading may follow it at once."""
    slot = LIFTED_SLOT.fullmatch(rules.line_text(state, start).rstrip())
    if not slot or state.is_code_block(start):
        return False
    lifted = rules.reader_of(state).lifted[int(slot[1])]
    if lifted.type != "latex" or not _STANDS_ALONE.match(lifted.content):
        return False
    if not silent:
        rules.leaf(state, "latex_block", start, start + 1).meta["lifted"] = lifted
    return True


def _read(reader: Reader, token: Token) -> n.Node | n.Nodes:
    source = token.content
    if source == r"\newpage":
        return n.PageBreak(rules.place(token))
    from reroll.markup.latex.reading import read_latex  # slow to import, and most reports have none

    nodes = read_latex(reader, token.meta["passage"])
    is_switch = source[1:] in SWITCHES or source.startswith("\\color{")
    if is_switch and len(nodes) == 1 and isinstance(nodes[0], n.Span):
        return Opening(nodes[0].place, nodes[0])  # it lasts to the end of its paragraph
    return nodes
