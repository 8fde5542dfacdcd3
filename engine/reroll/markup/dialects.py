"""The Markdown parser of each dialect. To add a construct, list its module here."""

from dataclasses import dataclass
from functools import cache
from types import ModuleType

from markdown_it import MarkdownIt

from reroll import limits
from reroll.markup import attributes, commonmark, forgiving, jupyter, lifting, nesting, slots
from reroll.markup.blocks import (
    blank_lines,
    captions,
    containers,
    divs,
    drawn_tables,
    examples,
    headings,
    line_blocks,
    lists,
    paragraphs,
    tables,
    tasks,
)
from reroll.markup.html import raw
from reroll.markup.inlines import (
    citations,
    code,
    footnotes,
    images,
    loose_emphasis,
    products,
    references,
)
from reroll.markup.latex import blocks
from reroll.markup.math import delimiters, formulas
from reroll.text import scanner

# Order matters: when two rules hook into the same step, the one listed first runs first.
_SHARED = (
    commonmark, attributes, paragraphs, lists, tasks, slots, formulas, blocks, raw, code,
    references, citations, examples, headings, tables, captions, images, divs, footnotes,
    nesting,
)  # fmt: skip
_FORGIVING = (products, loose_emphasis, forgiving)


@dataclass(frozen=True)
class Grammar:
    rules: tuple[ModuleType, ...]
    math: tuple[scanner.Rule, ...]  # The delimiters of formulas.
    # Two items in a row need no blank line above them, as on GitHub.
    clear_lists_interrupt: bool = False


_PANDOC = (blank_lines, *_SHARED, drawn_tables, line_blocks)
GRAMMARS = {
    "reroll": Grammar(_PANDOC, delimiters.RMARKDOWN, clear_lists_interrupt=True),
    "quarto": Grammar((*_PANDOC, containers, *_FORGIVING), delimiters.QUARTO),
    "rmarkdown": Grammar((*_PANDOC, containers, *_FORGIVING), delimiters.RMARKDOWN),
    "jupyter": Grammar((*_SHARED, drawn_tables, *_FORGIVING, jupyter), delimiters.JUPYTER),
}


@cache
def parser(name: str) -> MarkdownIt:
    grammar = GRAMMARS[name]
    options = {
        "typographer": True,
        "maxNesting": 4 * limits.NESTING,
        "lists_interrupt": True,
        "clear_lists_interrupt": grammar.clear_lists_interrupt,
        "closes_at_end": False,  # If true, an unclosed fence or comment takes all that follows.
        "captions_images": True,
        "spans": lifting.markdown_rules(grammar.math),
        "readers": {},
        "arrangers": [],
    }
    md = MarkdownIt("commonmark", options)
    for rule in grammar.rules:
        md.use(rule.plugin)
    return md
