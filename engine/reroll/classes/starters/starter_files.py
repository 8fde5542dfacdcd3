"""The text of a starter's config, template, simulation, requirements and note."""

import keyword
import re
import textwrap
from collections.abc import Mapping
from importlib.metadata import requires, version
from typing import Any

from reroll.classes.starters.questions import Questions
from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.errors import ReportError
from reroll.source.config.scalars import as_yaml
from reroll.source.job import Job
from reroll.source.record import steps_to

CONFIG, TEMPLATE, SIMULATION = "assignment.yaml", "report.md", "simulation.py"

_COPIED = (
    "id", "course", "assignment", "instructor", "institution", "due", "sections", "paper", "lang",
    "page_per_problem", "words",
)  # fmt: skip


def config(job: Job, handout: n.Document, questions: Questions, data: list[str]) -> str:
    """Only the keys listed here are copied, so a new config key cannot leak to students."""
    entries: dict[str, Any] = {
        "format": 1,
        "title": plain_text(*handout.title) or job.name,
        "subtitle": plain_text(*handout.subtitle),
        "author": ", ".join(job.config.author),
    }
    for key in _COPIED:
        value = getattr(job.config, key)
        entries[key] = str(value) if isinstance(value, str) else value
    entries |= {"date": "today", "simulation": SIMULATION, "template": TEMPLATE, "data": data}
    entries["header_includes"] = questions.macros
    lines = [f"{key}: {as_yaml(value)}" for key, value in entries.items() if value]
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
    wanted: dict[str, list[str]] = {}
    for index, problem in enumerate(job.config.problems):
        for path in problem.check:
            name = str(steps_to(path)[0])
            if not _is_a_name(name):
                message = f"`{name}` cannot name a function in a starter"
                raise ReportError(message, job.place("problems", index, "check"), "rename it")
            part = "" if path == name else f", {path}"
            wanted.setdefault(name, []).append(f"Problem {index + 1}{part}: {notes[path]}.")
    arguments = ", ".join(["rng", *filter(_is_a_name, job.params)])
    for name, lines in wanted.items():
        description = "\n    ".join(lines).replace("\\", "\\\\").replace('"', '\\"')
        parts.append(
            f'@result\ndef {name}({arguments}):\n    """{description}"""\n'
            "    return None  # yours to write; keep the function's name"
        )
    return "\n\n\n".join(parts) + "\n"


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


def note() -> str:
    return f"""\
handout.pdf has your questions, with your own numbers.

1. Get the source folder of reroll {version("reroll")} from your instructor. It is not on PyPI,
   and a package there of that name is someone else's. Then, in this folder:

       python -m pip install -r requirements.txt PATH/TO/THAT/FOLDER

2. Write your code in {SIMULATION}, and your answers in {TEMPLATE}. To see them so far:

       reroll build {CONFIG} --draft

3. When every problem has its answer, build without --draft, and hand in that PDF as it is.
   Your source files are attached to it, comments and all, so that it can be rebuilt.

Leave your name, ID, seed and params in {CONFIG} as they are.
"""
