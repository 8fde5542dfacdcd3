"""Render a job's templates with its values."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NoReturn

import jinja2

from reroll.compute.copies import own_copy
from reroll.compute.failures import frames_of, place_of, users_code
from reroll.compute.provenance import watching
from reroll.compute.simulation import cover_fields
from reroll.compute.values import Values, warning_of_cautions
from reroll.document import nodes as n
from reroll.errors import Place, ReportError, raise_all, suggest
from reroll.source.formats.chunks import parameters
from reroll.source.job import Job
from reroll.stats.streams import seed_globals
from reroll.text.decoding import printable
from reroll.text.passage import LIFTED_SLOT
from reroll.weave import hints, listings, printed_values, syntax
from reroll.weave.chunks import text_references
from reroll.weave.chunks.outputs import chunk_markdown
from reroll.weave.claims import FalseClaim
from reroll.weave.environment import CURRENT, Environment, public, sources_of
from reroll.weave.fragments import Fragment
from reroll.weave.numbers.language import in_language
from reroll.weave.placing import Figure, Placer, Ungrouped
from reroll.weave.rendered import Rendered
from reroll.weave.reproduction import appendices

_DIV_FENCE = re.compile(r"(?m)^:{3,}+[ \t]*+(\S?)")


def weave(job: Job, values: Values) -> Rendered:
    # Templates call the code too.
    with watching(values.provenance), warning_of_cautions(job) as later, in_language(job.words):
        rendered = _weave(job, values)
    cautions = dict.fromkeys((each.message, each.hint) for each in values.cautions + later)
    return replace(rendered, document=replace(rendered.document, cautions=tuple(cautions)))


def _weave(job: Job, values: Values) -> Rendered:
    weaver = _Weaver(job, values)
    seed_globals(job.seed, "<template>")
    is_handout = job.request.edition == "handout"
    body = weaver.handout() if is_handout else weaver.body()
    document = n.Document(
        Place(job.source),
        body=body,
        title=weaver.title("title"),
        subtitle=weaver.title("subtitle"),
        authors=weaver.authors(),
        date=weaver.title("date") if ":date" in job.document.templates else (),
        abstract=() if is_handout else weaver.part(":abstract"),
        front=() if is_handout else weaver.revision_notes(),
        appendices=appendices(job, values),
    )
    return Rendered(document, weaver.placer.slots, weaver.placer.printed_values)


@dataclass(frozen=True)
class _Variable:
    """A variable set by a chunk. Its value depends on where the template reads it."""

    name: str


class _Weaver:
    def __init__(self, job: Job, values: Values) -> None:
        self.job = job
        self.values = values
        self.placer = Placer(job, values)
        self.places: list[Place] = []  # of the lines of all the templates
        self.chunks_passed = 0
        self.variables: dict[tuple[str, int], Any] = {}
        self.names = self._names()
        for template in job.document.templates.values():
            raise_all(syntax.unspaced(template, self.names))
            self.places += template.places
        self.jinja = Environment(sources_of(job), self.placer)
        self.jinja.globals.update(self.names)
        self.jinja.filters[CURRENT] = self._current

    def body(self) -> n.Nodes:
        names = self.job.document.body_names()
        return _with_divs_whole([node for name in names for node in self.part(name)])

    def part(self, name: str) -> n.Nodes:
        if name not in self.job.document.templates:
            return ()
        start = self.job.document.templates[name].places[0]
        return self._unread(lambda: self._render(name), start)

    def title(self, key: str) -> n.Nodes:
        """Other tools' titles are Markdown. Ours are text."""
        place = self.job.place(key)
        if f":{key}" in self.job.document.templates:
            return self._unread(lambda: self._render(f":{key}"), place, is_inline=True)
        text = getattr(self.job.config, key)
        return (n.Text(place, text),) if text else ()

    def authors(self) -> n.Nodes:
        if ":author 0" not in self.job.document.templates:
            return ()
        place, count = self.job.place("author"), len(self.job.config.author)
        return tuple(n.Span(place, self.title(f"author {index}")) for index in range(count))

    def revision_notes(self) -> n.Nodes:
        """Those that place a value. `add_control` puts each in its row of the history."""
        place = self.job.place("revisions")
        return tuple(
            n.Span(place, self.title(f"revision {index}"), n.Attributes(values={"row": str(index)}))
            for index in range(len(self.job.config.revisions))
            if f":revision {index}" in self.job.document.templates
        )

    def handout(self) -> n.Nodes:
        if self.job.is_sheet:  # its answers are dropped from the tree
            return self.body()
        config, place = self.job.config, Place(self.job.source)
        if not config.statement and not config.problems:
            hint = "in a single document, end each problem's heading with {#prb-ID}"
            message = "a handout needs `statement` or `problems` in the config"
            raise ReportError(message, place, hint)
        heading = n.Heading(place, (n.Text(place, self.job.words["problem_statement"]),), level=1)
        return heading, *self._unread(lambda: self.problem_statement().markdown, place)

    def problem_statement(self) -> Fragment:
        """The config's statement, and each of its problems."""
        blocks = [self._render(":statement")]
        for problem in self.job.config.problems:
            question = self._render(f":problem {problem.id}")
            blocks.append(f'::: {{.question problem="{problem.id}"}}\n{question}\n:::')
        return Fragment("\n\n".join(blocks) + "\n", self.placer)

    def _names(self) -> dict[str, Any]:
        job, values, simulation = self.job, self.values, self.values.simulation
        known = simulation.params | values.results
        names: dict[str, Any] = {}
        if "code" not in values.rebound:  # Any name of the user's own wins over it.
            names["code"] = partial(listings.code, job, values)
        names |= simulation.helpers() | {"problem_statement": self.problem_statement}
        for name in known.keys() - values.rebound - values.variables.keys():
            names[name] = own_copy(known[name])
        names |= {name: _Variable(name) for name in values.variables}
        names |= {name: Figure(name) for name, role in simulation.roles.items() if role.is_figure}
        return names | {
            "seed": Ungrouped(job.seed),
            "report": cover_fields(job),
            "_chunk": self._chunk,
        }

    def _current(self, value: Any, chunks_above: int) -> Any:
        """A variable's value at this line. Before any chunk sets it, use its final value."""
        if not isinstance(value, _Variable):
            return value
        # A macro sees the variables as they are where it is called, not where it is defined.
        position = max(chunks_above, self.chunks_passed)
        earlier = self.values.snapshots.get(position, {})
        key = value.name, position if value.name in earlier else -1
        if key not in self.variables:
            self.variables[key] = own_copy((self.values.variables | earlier)[value.name])
        return self.variables[key]

    def _render(self, name: str) -> str:
        if name not in self.job.document.templates:
            return ""
        rendered = self.jinja.get_template(name).render()
        assert isinstance(rendered, Fragment)
        return rendered.markdown

    def _chunk(self, number: int) -> Fragment:
        chunk = self.job.document.chunks[number]

        def with_inline_code(caption: str) -> str:
            return LIFTED_SLOT.sub(lambda slot: self._chunk(int(slot[1])).markdown, caption)

        self.chunks_passed = number + 1
        options = chunk.options.with_captions(with_inline_code)
        if self.job.withholds_seed and "seed" in parameters(chunk):
            options = replace(options, echo=False)
        markdown = chunk_markdown(self.placer, chunk, self.values.chunk_results[number], options)
        if chunk.inline and not self.job.attaches_sources:
            printed_values.note_inline(self.placer, number, markdown)
        if self.values.chunk_results[number].ends_document:
            markdown += syntax.EXIT
        return Fragment(markdown, self.placer)

    def _unread(self, render: Callable[[], str], start: Place, is_inline: bool = False) -> n.Nodes:
        with users_code(self.job, lambda: Place(self.job.source)):
            try:
                passage = syntax.unmark(render().partition(syntax.EXIT)[0], self.places, start)
            except (jinja2.TemplateError, FalseClaim) as error:
                self._explain(error)
        if is_inline:
            return (n.Unread(start, passage.text, "inline", passage.places),)
        if self.job.dialect.has_text_references:
            passage = text_references.expand(passage, self.placer.slots)
        return (n.Unread(start, passage.text, "markdown", passage.places),)

    def _explain(self, error: Exception) -> NoReturn:
        frames = frames_of(self.job, error)
        place = frames[-1][0] if frames else None
        if isinstance(error, FalseClaim):
            raise error.as_error(place) from error
        message = str(error)
        if isinstance(error, jinja2.TemplateSyntaxError):
            place = place_of(self.job, error.name, error.lineno)
            message = error.message or ""
            template = self.job.document.templates.get(error.name or "")
            if template and message.startswith("Unexpected end of template"):
                raise_all(filter(None, [syntax.unclosed(template)]))
        message, hint = self._reworded(printable(syntax.without_marks(message)))
        raise ReportError(message, place, hint) from error

    def _reworded(self, message: str) -> tuple[str, str]:
        """One of Jinja's messages in plain words, and a hint."""
        if unknown := re.match(r"No filter named '(\w+)'", message):
            hint = suggest(unknown[1], public(self.jinja.filters))
            return f"unknown filter `{unknown[1]}`", hint
        unknown = re.match(r"'(\w+)' is undefined", message)
        if not unknown:
            return message, ""
        name = unknown[1]
        if name in self.values.rebound:
            return f"several chunks set `{name}`", f"write `{{python}} {name}` for its value here"
        hint = hints.for_unknown_name(name, public(self.names), self.values.simulation.members)
        return f"unknown name `{name}`", hint


def _with_divs_whole(cells: list[n.Node]) -> n.Nodes:
    """A notebook's cells are parsed one by one, so join those that share a `:::` div."""
    joined: list[n.Node] = []
    waiting: list[n.Unread] = []
    depth = 0
    for cell in cells:
        assert isinstance(cell, n.Unread)
        waiting.append(cell)
        for attributes in _DIV_FENCE.findall(cell.text):
            depth = depth + 1 if attributes else max(depth - 1, 0)
        if depth == 0:
            joined.append(_as_one(waiting))
            waiting = []
    return (*joined, *waiting)


def _as_one(cells: list[n.Unread]) -> n.Unread:
    places = list(cells[0].places)
    for cell in cells[1:]:
        places += [cell.place, *cell.places]  # the first is for the blank line above it
    text = "\n\n".join(cell.text for cell in cells)
    return n.Unread(cells[0].place, text, "markdown", tuple(places))
