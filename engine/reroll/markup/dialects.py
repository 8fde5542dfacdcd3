"""A dialect of Markdown is a list of rules."""

from functools import cache

from markdown_it import MarkdownIt

from reroll import limits
from reroll.markup import (
    attributes,
    blank_lines,
    captions,
    citations,
    code,
    commonmark,
    divs,
    footnotes,
    headings,
    images,
    latex_blocks,
    lists,
    math,
    nesting,
    paragraphs,
    raw_html,
    references,
    slots,
    tables,
    tasks,
)
from reroll.source.job import Job

# Where two rules work at the same step, the one listed first goes first.
_SHARED = (
    commonmark, attributes, paragraphs, lists, tasks, slots, math, latex_blocks, raw_html, code,
    references, citations, headings, tables, captions, images, divs, footnotes, nesting,
)  # fmt: skip
DIALECTS = {
    "pandoc": (blank_lines, *_SHARED),
    "jupyter": _SHARED,
}


def dialect_of(job: Job) -> str:
    return "jupyter" if job.source.lower().endswith(".ipynb") else "pandoc"


@cache
def parser(dialect: str) -> MarkdownIt:
    options = {
        "typographer": True,
        "maxNesting": 4 * limits.NESTING,
        "lists_interrupt": True,
        "readers": {},
        "arrangers": [],
    }
    md = MarkdownIt("commonmark", options)
    for rule in DIALECTS[dialect]:
        md.use(rule.plugin)
    return md
