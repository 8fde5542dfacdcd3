"""Report what is wrong with a job's templates, all at once, before anything slow runs.

A fault that a build may never reach, such as one in a branch, is only a warning here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import jinja2
from jinja2 import nodes

from reroll.compute.failures import place_of
from reroll.compute.simulation import Simulation
from reroll.errors import Fault, raise_all, suggest, warn
from reroll.source.document import BODY, Piece, Template
from reroll.source.job import Job
from reroll.system import progress
from reroll.text.decoding import printable
from reroll.weave import hints, syntax
from reroll.weave.environment import CURRENT, Environment, compiled, public, sources_of
from reroll.weave.placing import Placer
from reroll.weave.precedence import misplaced_filters
from reroll.weave.uses import STATEMENTS, Use, Uses, is_statement

_IF_REACHED = "this stops the build only if it is reached"
# Code such as `import *` or `exec` can set names that do not appear in the chunk.
_SETS_ANY_NAME = {
    "python": re.compile(
        r"import\s*\*|import __main__|sys\.modules|%(run|load|store|pylab|R)\b"
        r"|\b(globals|locals|vars|exec|eval|get_ipython)\b"
    ),
    "r": re.compile(
        r"(source|load|assign|list2env|data|eval|knit\w*|read_chunk)\s*\(|[gG]lobal[eE]nv"
        r"|\b(child|file|code)\s*[=:]"
    ),
}
# For each statement that opens a block, one that is sure to parse.
_OPENERS = {
    "if": "if true",
    "for": "for _ in ()",
    "claim": "claim true",
    "macro": "macro _()",
    "call": "call range()",
    "filter": "filter trim",
    "with": "with",
}


@dataclass(frozen=True)
class Survey:
    """What can be known from the templates alone."""

    broken: dict[Fault, bool]  # syntax errors, and whether every build reaches each one
    unknown: dict[Fault, bool]  # the same for unknown filters and tests
    names: list[Use]
    precedence: list[Fault]  # misplaced filters, which would run and give a wrong number


_latest: list[tuple[object, Survey]] = []  # a sweep checks the same templates a thousand times


def check_syntax(job: Job) -> None:
    found = survey(job)
    if any(found.broken.values()):
        _raise(found.broken | found.unknown | _precedence_faults(job, found))


def _precedence_faults(job: Job, found: Survey) -> dict[Fault, bool]:
    """These are errors even in a branch, which another seed may take, except under `verify`."""
    return dict.fromkeys(found.precedence if job.versions is None else (), True)


def check_names(job: Job, simulation: Simulation) -> None:
    """An unknown name is an error if every build reaches it, and otherwise a warning."""
    found = survey(job)
    known = {*simulation.helpers(), *simulation.params, *simulation.roles}
    known |= {"seed", "report", STATEMENTS, "_chunk"}
    code = "\n".join(chunk.code.text for chunk in job.document.chunks)
    in_chunks = set(re.findall(r"\w+", code))
    faults = found.broken | found.unknown | _precedence_faults(job, found)
    provided = {*known, *in_chunks, "code"}
    missing = [use for use in found.names if use.name not in provided]
    if missing and not _chunks_may_set_any_name(job):
        choices = public({*known, *re.findall(r"(?m)^[ \t]*(\w+) *(?:=|<-)", code)})
        for use in missing:
            place = place_of(job, use.template, use.line)
            hint = hints.for_unknown_name(use.name, choices, simulation.members)
            fault = Fault(f"unknown name `{use.name}`", place, hint)
            faults[fault] = faults.get(fault, False) or use.is_certain
    for template in job.document.templates.values():
        faults |= dict.fromkeys(syntax.unspaced(template, known - in_chunks), True)
    if any(faults.values()):
        _raise(faults)
    warnings = [replace(fault, detail=_IF_REACHED) for fault in faults]
    for warning in warnings:
        progress.tell(warning.under(job.root))
    warn(*warnings)


def _raise(faults: dict[Fault, bool]) -> None:
    raise_all(
        fault if is_certain else replace(fault, detail=_IF_REACHED)
        for fault, is_certain in faults.items()
    )


def _chunks_may_set_any_name(job: Job) -> bool:
    for chunk in job.document.chunks:
        ways = _SETS_ANY_NAME.get(chunk.language)
        if ways and ways.search("\n".join([chunk.header, chunk.option_lines, chunk.code.text])):
            return True
    return False


def survey(job: Job) -> Survey:
    """Analyse the templates. This also compiles them, and weaving reuses that code."""
    key = job.document.templates, job.request.edition
    if not _latest or _latest[0][0] != key:
        _latest[:] = [(key, _survey(job))]
    return _latest[0][1]


def _survey(job: Job) -> Survey:
    sources = sources_of(job)
    jinja = Environment(sources, Placer(job))
    jinja.filters[CURRENT] = lambda value, _: value  # nothing is rendered here
    trees, unparsed, uncompiled = {}, {}, {}
    try:
        for name, template in job.document.templates.items():
            try:
                trees[name] = jinja.parse(sources[name].text)
            except jinja2.TemplateSyntaxError:
                trees[name], unparsed[name] = _parse_past_faults(jinja, template)
        uses = Uses(trees, _rendered_directly(job))
        for name, template in job.document.templates.items():
            try:
                if name not in unparsed:
                    compiled(jinja, name, sources[name], trees[name])
            except jinja2.TemplateSyntaxError as error:
                uncompiled[name] = _fault(jinja, template, error.message, error.lineno)
    except (RecursionError, SyntaxError):  # it is nested too deeply, which weaving reports
        return Survey({}, {}, [], [])
    broken = {fault: name in uses.loaded for name, each in unparsed.items() for fault in each}
    unknown = {fault: name in uses.loaded for name, fault in uncompiled.items()}
    defined = {"filter": jinja.filters, "test": jinja.tests, "name": jinja.globals}
    missing = [use for use in uses.found if use.name not in defined[use.kind]]
    for use in missing:
        if use.kind != "name":
            template = job.document.templates[use.template]
            fault = _fault(jinja, template, f"No {use.kind} named {use.name!r}", use.line)
            unknown[fault] = unknown.get(fault, False) or use.is_certain
    templates = job.document.templates.values()
    misplaced = [fault for template in templates for fault in misplaced_filters(template)]
    return Survey(broken, unknown, [use for use in missing if use.kind == "name"], misplaced)


def _rendered_directly(job: Job) -> Iterator[str]:
    is_handout = job.request.edition == "handout"
    for name in job.document.templates:
        if is_statement(name):
            is_rendered = is_handout
        elif name in (BODY, ":abstract", *job.document.cells):
            is_rendered = not is_handout
        else:
            is_rendered = name.startswith(":")  # cover fields; other templates need an include
        if is_rendered:
            yield name


def _parse_past_faults(
    jinja: Environment, template: Template
) -> tuple[nodes.Template, list[Fault]]:
    """Jinja stops at its first error. So parse each tag alone, then the rest without bad tags."""
    faults, pieces, line = [], [], 0
    for piece in template.pieces:
        breaks = piece.text.count("\n")
        if piece.kind in ("expression", "statement"):
            alone, stand_in = _alone(piece)
            try:
                jinja.parse(syntax.jinja_source(replace(template, pieces=alone), 0))
            except jinja2.TemplateSyntaxError as error:
                at = line + min(error.lineno, breaks + 1)
                faults.append(_fault(jinja, template, error.message, at))
                piece = Piece("statement", "{% " + stand_in + "\n" * breaks + " %}")
        pieces.append(piece)
        line += breaks
    try:
        return jinja.parse(syntax.jinja_source(replace(template, pieces=tuple(pieces)), 0)), faults
    except jinja2.TemplateSyntaxError as error:
        fault = _fault(jinja, template, error.message, error.lineno)
        is_unclosed = fault.message.startswith("Unexpected end of template")
        if is_unclosed:
            fault = syntax.unclosed(template) or fault
        # A misspelt `for` explains its stray `endfor`, and a misspelt `endfor` the open `for`.
        if not any("unknown tag" in each.message for each in faults):
            faults.append(fault)
    return nodes.Template([]), faults


def _alone(piece: Piece) -> tuple[tuple[Piece, ...], str]:
    """A tag with what it needs to parse, and a statement that could take its place."""

    def statement(text: str) -> Piece:
        return Piece("statement", "{% " + text + " %}")

    nothing = "set _ = none"
    if piece.kind == "expression":
        return (piece,), nothing
    tag = re.match(r"\{%-?\s*(\w*)", piece.text)
    word = tag[1] if tag else ""
    if word in _OPENERS:
        return (piece, statement(f"end{word}")), _OPENERS[word]
    if word in ("elif", "else"):
        return (
            statement("if true"),
            piece,
            statement("endif"),
        ), "else" if word == "else" else nothing
    if word.startswith("end") and word[3:] in _OPENERS:
        return (statement(_OPENERS[word[3:]]), piece), word
    is_block = word.removeprefix("end") in ("set", "block", "autoescape") and "=" not in piece.text
    return (() if is_block else (piece,)), nothing


def _fault(jinja: Environment, template: Template, message: str | None, line: int) -> Fault:
    place = template.places[min(line or 1, len(template.places)) - 1]
    message = printable(syntax.without_marks(message or ""))
    if unknown := re.match(r"No (filter|test) named '([\w.]+)'", message):
        kind, name = unknown.groups()
        choices = jinja.filters if kind == "filter" else jinja.tests
        return Fault(f"unknown {kind} `{name}`", place, suggest(name, public(choices)))
    return Fault(message, place, hints.for_syntax(message))
