"""A dialect of Markdown is a list of rules."""

from dataclasses import dataclass
from functools import cache
from pathlib import PurePath
from types import ModuleType

from markdown_it import MarkdownIt

from reroll import limits
from reroll.markup import (
    attributes,
    blank_lines,
    brackets,
    captions,
    citations,
    code,
    commonmark,
    divs,
    drawn_tables,
    examples,
    footnotes,
    forgiving,
    headings,
    images,
    jupyter,
    latex_blocks,
    lifting,
    line_blocks,
    lists,
    loose_emphasis,
    loose_math,
    math,
    nesting,
    paragraphs,
    products,
    raw_html,
    references,
    slots,
    tables,
    tasks,
)
from reroll.source.job import Job
from reroll.text import scanner

# Where two rules work at the same step, the one listed first goes first.
_SHARED = (
    commonmark, attributes, paragraphs, lists, tasks, slots, math, latex_blocks, raw_html, code,
    references, citations, examples, headings, tables, captions, images, divs, footnotes,
    brackets, nesting,
)  # fmt: skip
_FORGIVING = (products, loose_emphasis, forgiving)


@dataclass(frozen=True)
class Dialect:
    rules: tuple[ModuleType, ...]
    math: tuple[scanner.Rule, ...]  # what marks a formula


_PANDOC = (blank_lines, *_SHARED, drawn_tables, line_blocks)
DIALECTS = {
    "reroll": Dialect(_PANDOC, scanner.MATH),
    "quarto": Dialect((*_PANDOC, *_FORGIVING), loose_math.QUARTO),
    "rmarkdown": Dialect((*_PANDOC, *_FORGIVING), loose_math.RMARKDOWN),
    "jupyter": Dialect((*_SHARED, drawn_tables, *_FORGIVING, jupyter), loose_math.JUPYTER),
}
_BY_SUFFIX = {".qmd": "quarto", ".rmd": "rmarkdown", ".ipynb": "jupyter"}


def dialect_of(job: Job) -> str:
    return _BY_SUFFIX.get(PurePath(job.source).suffix.lower(), "reroll")


@cache
def parser(name: str) -> MarkdownIt:
    dialect = DIALECTS[name]
    options = {
        "typographer": True,
        "maxNesting": 4 * limits.NESTING,
        "is_strict": True,
        "lists_interrupt": True,
        "closes_at_end": False,  # whether an unclosed fence or comment takes all that follows
        "captions_images": True,
        "spans": lifting.markdown_rules(dialect.math),
        "readers": {},
        "arrangers": [],
    }
    md = MarkdownIt("commonmark", options)
    for rule in dialect.rules:
        md.use(rule.plugin)
    return md
