"""The text of a starter's config, template, simulation, requirements and note."""

import keyword
import math
import re
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import requires, version
from typing import Any

from reroll.classes.starters.questions import Questions, escaped
from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.errors import ReportError
from reroll.source import one_file
from reroll.source.config.scalars import as_yaml, resolve
from reroll.source.dialects import dialect_of
from reroll.source.job import Job
from reroll.source.record import steps_to

CONFIG, TEMPLATE, SIMULATION = "assignment.yaml", "report.md", "simulation.py"

_COPIED = (
    "id", "course", "assignment", "instructor", "institution", "due", "sections", "paper", "lang",
    "page_per_problem", "words",
)  # fmt: skip


def _settings(job: Job, handout: n.Document, more: Mapping[str, Any]) -> list[str]:
    """Only the keys listed here are copied, so a new config key cannot leak to students."""
    entries: dict[str, Any] = {
        "title": plain_text(*handout.title) or job.name,
        "subtitle": plain_text(*handout.subtitle),
        "author": ", ".join(job.config.author),
    }
    for key in _COPIED:
        value = getattr(job.config, key)
        entries[key] = str(value) if isinstance(value, str) else value
    entries |= {"date": "today", **more}
    return [f"{key}: {as_yaml(value)}" for key, value in entries.items() if value]


def config(job: Job, handout: n.Document, questions: Questions, data: list[str]) -> str:
    files = {"simulation": SIMULATION, "template": TEMPLATE, "data": data}
    lines = ["format: 1", *_settings(job, handout, files | {"header_includes": questions.macros})]
    lines += [f"seed: {job.seed}", "attach: true"]
    if job.params:
        lines += ["", "params:"]
        lines += [f"  {name}: {as_yaml(value)}" for name, value in job.params.items()]
    if questions.statement:
        lines += ["", f"statement: {_block(questions.statement, 2)}"]
    if job.config.problems:
        lines += ["", "problems:"]
    for problem in job.config.problems:
        lines.append(f"  - id: {as_yaml(str(problem.id))}")
        if problem.points is not None:
            lines.append(f"    points: {problem.points:f}")
        if question := questions.by_problem.get(problem.id):
            lines.append(f"    statement: {_block(question, 6)}")
    return "\n".join(lines) + "\n"


def _block(markdown: str, indent: int) -> str:
    return "|\n" + textwrap.indent(markdown, " " * indent)


def template(job: Job, questions: Questions) -> str:
    answers = []
    for problem in job.config.problems:
        title = questions.titles.get(problem.id, "")
        answers.append(" ".join(filter(None, ["##", title, f"{{#prb-{problem.id}}}"])))
        prompt = "Your answer goes here."
        for name in problem.check:
            prompt += f" Place {{{{ {name} }}}}."
        answers.append(f"::: answer\n<!-- {prompt} -->\n:::")
    parts = ["# Problem Statement", "{{ problem_statement() }}"]
    sections = [name for name in job.config.sections if name.casefold() != "problem statement"]
    if "results" not in map(str.casefold, sections):
        sections.append("Results")
    for section in sections:
        parts.append(f"# {section}")
        if section.casefold() == "results":
            parts += answers
    return "\n\n".join(parts) + "\n"


def simulation(job: Job, notes: Mapping[str, str]) -> str:
    """`notes` says, for each checked result, what kind of thing is wanted."""
    opening = "What your report computes.\n\n"
    opening += "A function takes `rng`, a param or a result by its name."
    opening += "\nmean(sample) and proportion(hits) each give an Estimate.\n"
    if job.params:  # An unused param fails a build, and naming it here counts as a use.
        opening += "\n" + textwrap.fill(f"Your params: {', '.join(job.params)}.", 79) + "\n"
    parts = [f'"""{opening}"""\n\nfrom reroll import figure, mean, proportion, result']
    arguments = ", ".join(["rng", *filter(_is_a_name, job.params)])
    for name, lines in _wanted(job, notes).items():
        description = "\n    ".join(lines).replace("\\", "\\\\").replace('"', '\\"')
        parts.append(
            f'@result\ndef {name}({arguments}):\n    """{description}"""\n'
            "    return None  # yours to write; keep the function's name"
        )
    return "\n\n\n".join(parts) + "\n"


def _wanted(job: Job, notes: Mapping[str, str]) -> dict[str, list[str]]:
    """For each result's name, a line on each part of it that is checked."""
    wanted: dict[str, list[str]] = {}
    for index, problem in enumerate(job.config.problems):
        for path in problem.check:
            name = str(steps_to(path)[0])
            if not _is_a_name(name):
                message = f"`{name}` cannot name a result in a starter"
                raise ReportError(message, job.place("problems", index, "check"), "rename it")
            part = "" if path == name else f", {path}"
            wanted.setdefault(name, []).append(f"Problem {index + 1}{part}: {notes[path]}.")
    return wanted


def document_name(kind: str) -> str:
    return f"report{one_file.SUFFIXES[kind]}"


def document(
    kind: str,
    job: Job,
    handout: n.Document,
    questions: Questions,
    data: list[str],
    notes: Mapping[str, str],
) -> str:
    """The config, the questions and the code in one file. `kind` is notebook, qmd or md."""
    more = {"data": data, "header-includes": questions.macros, "attach": True}
    if dialect_of(document_name(kind)).has_markdown_title:
        more["title"] = escaped(plain_text(*handout.title) or job.name)
        more["subtitle"] = escaped(plain_text(*handout.subtitle))
        more["author"] = escaped(", ".join(job.config.author))
    # Jupyter does not read the front matter, so the seed and the params stand in a cell.
    given = [f"seed = {job.seed}"]
    for name, value in resolve(dict(job.params)).items():
        if _is_a_name(name):
            given.append(f"{name} = {_as_python(value)}")
    parameters, generator = one_file.SEEDING
    cells: list[one_file.Cell] = [
        questions.statement,
        replace(parameters, text="\n".join(given)),
        generator,
        one_file.Code("from reroll import claim, mean, proportion"),
    ]
    wanted = _wanted(job, notes)
    for problem in job.config.problems:
        points = "" if problem.points is None else f" points={problem.points:f}"
        heading = ["#", questions.titles.get(problem.id), f"{{#prb-{problem.id}{points}}}"]
        cells.append(" ".join(filter(None, heading)))
        cells.append(questions.by_problem.get(problem.id, ""))
        code = []
        for path in problem.check:
            name = str(steps_to(path)[0])
            if name in wanted:  # A later problem must not set it again.
                code += [f"# {' '.join(line.split())}" for line in wanted.pop(name)]
                code.append(f"{name} = None  # yours to write; keep the variable's name")
        cells.append(one_file.Code("\n".join(code) or "# Your code goes here."))
        cells.append("::: answer\n<!-- Your answer goes here. -->\n:::")
    return one_file.text_of(kind, "\n".join(_settings(job, handout, more)), cells)


def _as_python(value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if isinstance(value, list):
        return f"[{', '.join(map(_as_python, value))}]"
    if isinstance(value, dict):
        pairs = (f"{_as_python(key)}: {_as_python(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    return repr(str(value) if isinstance(value, str) else value)


def _is_a_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def requirements() -> str:
    lines = [
        f"# The libraries that reroll {version('reroll')} needs, as your instructor has them.",
        "# reroll itself is not on PyPI; README.txt says how to get it.",
    ]
    for requirement in requires("reroll") or []:
        if ";" not in requirement:  # Skip the optional extras.
            name = re.split(r"[^\w.-]", requirement)[0]
            lines.append(f"{name}=={version(name)}")
    return "\n".join(lines) + "\n"


def note(kind: str | None) -> str:
    source = document_name(kind) if kind else CONFIG
    where = f"your code in {SIMULATION}, and your answers in {TEMPLATE}"
    if kind:
        where = f"your code and your answers in {source}"
    return f"""\
handout.pdf has your questions, with your own numbers.

1. Get the source folder of reroll {version("reroll")} from your instructor. It is not on PyPI,
   and a package there of that name is someone else's. Then, in this folder:

       python -m pip install -r requirements.txt PATH/TO/THAT/FOLDER

2. Write {where}. To see them so far:

       reroll build {source} --draft

3. When every problem has its answer, build without --draft, and hand in that PDF as it is.
   Your source files are attached to it, comments and all, so that it can be rebuilt.

Leave your name, ID, seed and params in {source} as they are.
"""
