"""Mark up every part of a woven report."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.subscript import sub_plugin
from mdit_py_plugins.superscript import superscript_plugin

from reroll import limits
from reroll.document.image import Image
from reroll.errors import Fault, Place, ReportError, raise_all
from reroll.markup import (
    attributes,
    citations,
    code,
    divs,
    footnotes,
    headings,
    images,
    latex_syntax,
    lifted,
    lists,
    paragraphs,
    problems,
    raw_html,
    references,
    tables,
)
from reroll.markup.lifting import lift
from reroll.markup.manuscript import Heading, Manuscript, too_deep
from reroll.source.job import Job
from reroll.text.passage import LIFTED_SLOT, Passage
from reroll.weave.woven import Woven

# Rules that rearrange tokens run in this order.
RULES = (attributes, paragraphs, lists, lifted, raw_html, code, references, citations, headings,
         tables, images, divs, footnotes)  # fmt: skip
# In the order in which they are read, and so numbered.
PARTS = ("title", "subtitle", "abstract", "body", "appendices")
_TOO_DEEP = re.compile(rf"(?m)^(?: *+(?:>|[-+*] |\w[.)] )){{{limits.NESTING + 1}}}(?![-* ]*$)")


@dataclass(frozen=True)
class Marked:
    """A report's HTML. An image's address is `image:N`, its index in `images`."""

    parts: Mapping[str, str]
    title: str  # as plain text
    headings: Sequence[Heading]
    images: Sequence[Image]
    anchors: frozenset[str]
    answered: frozenset[str]
    warnings: Sequence[Fault]


@cache
def parser(is_notebook: bool = False) -> MarkdownIt:
    """A notebook's cells were written against Jupyter, which needs no blank line above a list."""
    options = {
        "typographer": True,
        "lists_interrupt": is_notebook,
        "maxNesting": 4 * limits.NESTING,
    }
    md = MarkdownIt("commonmark", options).enable(["table", "strikethrough", "smartquotes"])
    # An address may hold a slot, so it is checked and encoded when it is rendered.
    md.normalizeLink = md.normalizeLinkText = str  # type: ignore[method-assign,assignment]
    md.validateLink = bool  # type: ignore[method-assign,assignment]
    md.use(deflist_plugin).use(sub_plugin).use(superscript_plugin)
    md.core.ruler.push("places", _give_places)
    for rule in RULES:
        md.use(rule.plugin)
    return md


def mark_up(job: Job, woven: Woven) -> Marked:
    manuscript = Manuscript(job, woven)
    try:
        return _mark_up(manuscript)
    except ReportError as error:
        error.faults = tuple(map(manuscript.readable, error.faults))
        raise


def _mark_up(manuscript: Manuscript) -> Marked:
    job, woven = manuscript.job, manuscript.woven
    _read_preamble(manuscript)
    title, html = job.config.title, dict[str, str]()
    for name in PARTS:
        if name not in woven.parts:
            html[name] = escape(getattr(job.config, name)) if name.endswith("title") else ""
            continue
        tokens, html[name] = _render(manuscript, woven.parts[name], name.endswith("title"))
        if name == "title" and tokens:
            title = headings.plain_text(manuscript, tokens[0])
        elif name == "body":
            html[name] += _references(manuscript)
    parts = {name: manuscript.finish(part) for name, part in html.items()}
    listed = [replace(entry, html=manuscript.finish(entry.html)) for entry in manuscript.headings]
    unmet = manuscript.warnings if job.request.draft else manuscript.faults
    unmet.extend(problems.omissions(manuscript))
    raise_all(manuscript.faults)
    warnings = list(dict.fromkeys(map(manuscript.readable, manuscript.warnings)))
    return Marked(
        parts, title, listed, list(manuscript.images), frozenset(manuscript.anchors),
        frozenset(manuscript.answered), warnings,
    )  # fmt: skip


def _read_preamble(manuscript: Manuscript) -> None:
    """Of `header-includes`, only the definitions of macros and colours mean anything here."""
    job = manuscript.job
    rest = latex_syntax.take_definitions(manuscript, "\n".join(job.config.header_includes))
    for colour in re.findall(r"\\definecolor(?:\{[^{}]*\}){3}", rest):
        lifted.put_back(manuscript, manuscript.lift("latex", colour, job.place("header_includes")))


def _render(manuscript: Manuscript, passage: Passage, is_inline: bool) -> tuple[list[Token], str]:
    passage = lift(manuscript, passage)
    manuscript.places = passage.places
    tables.check_length(manuscript, passage.text)
    if deep := _TOO_DEEP.search(passage.text):
        raise too_deep(passage.place_at(deep.start()))
    md, env = parser(manuscript.job.source.lower().endswith(".ipynb")), {"manuscript": manuscript}
    tokens = (md.parseInline if is_inline else md.parse)(passage.text, env)
    return tokens, md.renderer.render(tokens, md.options, env)


def _give_places(state: StateCore) -> None:
    manuscript, line = state.env["manuscript"], 0

    def visit(token: Token, line: int, place: Place) -> None:
        token.meta["place"] = place
        for child in token.children or ():
            visit(child, line, place)
            if child.type in ("softbreak", "hardbreak"):
                line += 1
                place = manuscript.place_of(line)
            for number in LIFTED_SLOT.findall(child.content):  # a formula may take several lines
                place = manuscript.passage(manuscript.lifted[int(number)]).places[-1]

    for token in state.tokens:
        line = token.map[0] if token.map else line
        visit(token, line, manuscript.place_of(line))
        if token.level > 2 * limits.NESTING + 4:  # deeper still, markdown-it would drop the text
            raise too_deep(token.meta["place"])


def _references(manuscript: Manuscript) -> str:
    if not manuscript.cited or manuscript.counts["bibliography"]:
        return ""
    place, title = Place(manuscript.job.source), ""
    last = manuscript.headings[-1].text.lower() if manuscript.headings else ""
    if last not in ("references", "bibliography", "works cited"):
        unnumbered = attributes.Attributes(classes=["unnumbered"])
        title = headings.heading(manuscript, 1, "References", "References", unnumbered, place)
    return title + citations.bibliography(manuscript, place)
