"""Render a job's templates with its values."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NoReturn

import jinja2
from jinja2.bccache import Bucket
from jinja2.utils import missing
from markupsafe import Markup

from reroll.compute.failures import frames_of, place_of, users_code
from reroll.compute.simulation import cover_fields, own_copy
from reroll.compute.values import Values
from reroll.errors import Place, ReportError, shorten, suggest
from reroll.source.document import BODY
from reroll.source.job import Job
from reroll.source.versions import library_versions
from reroll.stats.streams import seed_globals
from reroll.text.decoding import printable
from reroll.text.passage import LIFTED_SLOT, Passage
from reroll.weave import syntax
from reroll.weave.appendices import appendices
from reroll.weave.chunk_outputs import chunk_markdown
from reroll.weave.claims import Claims, FalseClaim
from reroll.weave.filters import FILTERS, ROUND
from reroll.weave.placing import Figure, Placer, Ungrouped, as_text
from reroll.weave.tables import table
from reroll.weave.woven import Woven, plain


def weave(job: Job, values: Values) -> Woven:
    loom = _Loom(job, values)
    seed_globals(job.seed, "<template>")
    here = Place(job.source)
    parts = {}
    if job.request.edition == "handout":
        if not (job.config.statement or job.config.problems):
            raise ReportError("a handout needs `statement` or `problems` in the config", here)
        statement = loom.guarded(lambda: f"# Problem Statement\n\n{loom.problem_statement()}")
        parts["body"] = syntax.unmark(statement, loom.places, here)
    else:
        parts["body"] = loom.passage(BODY)
    for name in ("title", "subtitle", *["abstract"] * (job.request.edition == "report")):
        if f":{name}" in job.document.templates:
            parts[name] = loom.passage(f":{name}")
    back = appendices(job, values, loom.placer, job.versions or library_versions())
    parts["appendices"] = Passage.at(here, back)
    return Woven(parts, loom.placer.placed)


class _Compiled(jinja2.BytecodeCache):
    """A sweep weaves the same templates a thousand times. Jinja checks that they are the same."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[str, Any]] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        checksum, code = self._kept.get(bucket.key, ("", None))
        if checksum == bucket.checksum:
            bucket.code = code

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._kept[bucket.key] = bucket.checksum, bucket.code


_compiled = _Compiled()


class _Loom:
    def __init__(self, job: Job, values: Values) -> None:
        self.job, self.values, self.placer = job, values, Placer(values)
        self.places: list[Place] = []
        self.sources: dict[str, str] = {}
        self.names = self._names()
        for name, template in job.document.templates.items():
            syntax.check_spacing(template, self.names)
            self.sources[name] = syntax.jinja_source(template, len(self.places))
            self.places += template.places
        self.jinja = jinja2.Environment(
            *(syntax.DO, syntax.DONE, syntax.SHOW, syntax.SHOWN, syntax.SKIP, syntax.SKIPPED),
            loader=jinja2.FunctionLoader(self._source),
            undefined=_Missing,
            extensions=[Claims],
            autoescape=True,  # so that a macro's output is Markup, and is not placed again
            # With the context, as otherwise Jinja would place constants while it compiles.
            finalize=jinja2.pass_context(lambda _, value: self.placer.place(value)),
            bytecode_cache=_compiled,
            optimized=False,
        )
        self.jinja.globals.update(self.names)
        self.jinja.filters |= FILTERS
        self.jinja.filters |= {"table": partial(table, self.placer), "join": self._join}
        self.jinja.filters |= {"markdown": _markdown, "round": ROUND, syntax.INDENT: _indented}

    def _names(self) -> dict[str, Any]:
        job, values, simulation = self.job, self.values, self.values.simulation
        known = simulation.params | values.results | values.variables
        names = simulation.helpers() | {"problem_statement": self.problem_statement}
        names |= {name: own_copy(known[name]) for name in known.keys() - values.rebound}
        names |= {name: Figure(name) for name, role in simulation.roles.items() if role.is_figure}
        return names | {
            "seed": Ungrouped(job.seed),
            "report": cover_fields(job),
            "_chunk": self._chunk,
        }

    def _source(self, name: str) -> tuple[str, str, None]:
        if name not in self.sources:
            raise ReportError(f"cannot include `{name}`", hint="name the file in quotes")
        return self.sources[name], name, None

    def passage(self, name: str) -> Passage:
        start = self.job.document.templates[name].places[0]
        return syntax.unmark(self.guarded(lambda: self._render(name)), self.places, start)

    def _render(self, name: str) -> str:
        return self.jinja.get_template(name).render() if name in self.sources else ""

    def problem_statement(self) -> Markup:
        """The config's statement, and each of its problems."""
        blocks = [self._render(":statement")]
        for problem in self.job.config.problems:
            question = self._render(f":problem {problem.id}")
            blocks.append(f'::: {{.question problem="{problem.id}"}}\n{question}\n:::')
        return Markup("\n\n".join(blocks) + "\n")

    def _chunk(self, number: int) -> Markup:
        chunk = self.job.document.chunks[number]

        def filled(text: str) -> str:
            return LIFTED_SLOT.sub(lambda slot: self._chunk(int(slot[1])), text)

        options = chunk.options.with_captions(filled)
        return chunk_markdown(self.placer, chunk, self.values.chunk_results[number], options)

    def _join(self, items: Any, separator: str = "", attribute: Any = None) -> Markup:
        """Jinja's `join`, with each item placed rather than pasted."""
        if attribute is not None:
            items = [self.jinja.getitem(item, attribute) for item in items]
        return Markup(separator).join(map(self.placer.place, items))

    def guarded(self, render: Callable[[], str]) -> str:
        with users_code(self.job, lambda: Place(self.job.source)):
            try:
                return str(render())
            except (jinja2.TemplateError, FalseClaim) as error:
                self._explain(error)

    def _explain(self, error: Exception) -> NoReturn:
        frames = frames_of(self.job, error)
        place, message = frames[-1][0] if frames else None, str(error)
        if isinstance(error, FalseClaim):
            raise self._false_claim(error, place) from error
        if isinstance(error, jinja2.TemplateSyntaxError):
            place, message = place_of(self.job, error.name, error.lineno), error.message or ""
            template = self.job.document.templates.get(error.name or "")
            if template and message.startswith("Unexpected end of template"):
                syntax.check_closed(template)
        message, hint = self._reworded(printable(syntax.without_marks(message)))
        raise ReportError(message, place, hint) from error

    def _false_claim(self, claim: FalseClaim, place: Place | None) -> ReportError:
        sentence = plain(syntax.without_marks(claim.sentence), self.placer.placed)
        detail = "\n".join(f"{name} = {_evidence(value)}" for name, value in claim.evidence.items())
        message = f"this claim is false: “{' '.join(sentence.split())}”"
        hint = "a claim must hold under any seed and params; for what may vary use if and else"
        return ReportError(message, place, hint, detail)

    def _reworded(self, message: str) -> tuple[str, str]:
        """One of Jinja's messages in plain words, and a hint."""
        if unknown := re.match(r"No filter named '(\w+)'", message):
            return f"unknown filter `{unknown[1]}`", suggest(
                unknown[1], _public(self.jinja.filters)
            )
        if not (unknown := re.match(r"'(\w+)' is undefined", message)):
            return message, ""
        name = unknown[1]
        if name in self.values.rebound:
            return f"several chunks set `{name}`", f"write `{{python}} {name}` for its value here"
        return f"unknown name `{name}`", suggest(name, _public(self.names))


class _Missing(jinja2.StrictUndefined):
    """Says what a value does have, when it is asked for a part that it lacks."""

    def __init__(self, hint: str | None = None, obj: Any = missing, name: Any = None, **named: Any):
        if not hint and obj is not missing and isinstance(name, str):
            parts = _public(map(str, obj) if isinstance(obj, Mapping) else dir(obj))
            hint = f"this value has no `{name}`; {suggest(name, parts)}".removesuffix("; ")
        super().__init__(hint, obj, name, **named)


def _public(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.startswith("_")]


def _markdown(text: Any) -> Markup:
    return text if isinstance(text, Markup) else Markup(printable(str(as_text(text))))


def _indented(value: Any, indent: str) -> Any:
    """A table placed inside a list item stays inside it."""
    return value.replace("\n", Markup(f"\n{indent}")) if isinstance(value, Markup) else value


def _evidence(value: Any) -> str:
    is_plain = isinstance(value, bool | float | str) or value is None
    return shorten(repr(value) if is_plain else str(value), 200)
