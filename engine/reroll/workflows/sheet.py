"""Turn an assignment sheet into a project with an answer to fill in for each problem."""

import re
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path

from reroll.errors import Place, ReportError, faults_under
from reroll.source import one_file
from reroll.source.config import validation
from reroll.source.config.authors import take_author_ids
from reroll.source.config.scalars import as_yaml
from reroll.source.config.yaml_reader import read_yaml
from reroll.source.dialects import QUARTO, dialect_of
from reroll.source.formats import chunks, front_matter, metadata, notebook
from reroll.source.sources import IMAGES
from reroll.system.paths import name_from
from reroll.text import scanner
from reroll.text.decoding import decode, read_bytes
from reroll.text.passage import Passage

_NAMED = r"(?:problem|question|exercise|task|q)\.? *\\?#? *\d+(?:\.\d+|[a-z]\b)?"
# From the surest sign of a problem to the least sure; the first that a sheet uses is taken.
_STARTS = (
    rf"^#+ +[*_]*{_NAMED}(?P<title>.*)",
    r"^#+ +[*_]*\d+[.)](?P<title>.*)",
    rf"^(\*\*|__){_NAMED}(?P<title>.*?)\1[.:]?",
    rf"^{_NAMED}[.:)]?(?P<title>)",
    r"^\d+[.)](?= )(?P<title>)",
    r"(?<=\n\n)(?=\w.*\?(?:\s|\Z))(?P<title>)",  # a paragraph that asks something
)
_POINTS = re.compile(
    r"[*_]*[(\[] *(\d+(?:\.\d+)?) *(?:points?|pts?|marks?)\.? *[)\]][*_]*", re.IGNORECASE
)

BLANK_ANSWER = "::: answer\n<!-- Your answer goes here. -->\n:::"
SIMULATION = '''"""What the report computes. Mark each result with @result."""

from reroll import figure, mean, proportion, result  # noqa: F401
'''


@dataclass(frozen=True)
class _Question:
    title: str
    points: str | None
    statement: str


@dataclass(frozen=True)
class _Sheet:
    title: str
    settings: list[str]  # lines of YAML
    statement: str
    questions: list[_Question]


def _header_and_body(name: str, text: str) -> tuple[Passage | None, Passage]:
    if not dialect_of(name).has_cells:
        return front_matter.split(Passage.of_file(name, text))
    header, cells = notebook.split(notebook.read_notebook(name, text))
    gap = Passage.at(Place(name), "")
    parts = [gap]
    for cell in cells:
        parts += [cell.passage, gap]
    return header, Passage.joined(parts)


def _read(path: Path, destination: Path) -> _Sheet:
    """Its images are named from the folder `destination`."""
    with faults_under(Path.cwd()):
        text = decode(read_bytes(path), str(path))
        header, body = _header_and_body(str(path), text)
        tree = read_yaml(header or Passage.of_file(str(path), ""))
        validation.fold_keys(tree)
        tree = metadata.merged([tree])
        tree.value = front_matter.adopt(tree, QUARTO)
        take_author_ids(tree)
        folder = name_from(destination, path.parent) or path.parent.absolute().as_posix()
        prose = _rebased(_without_machinery(body), folder)
    statement, questions = _split(Passage.at(Place(str(path)), prose))
    tidy = _from_plain_text if path.suffix.lower() == ".txt" else _from_markdown
    title = tree.value.get("title")
    if not title and (top := re.match(r"\s*# +(.+)", statement)):
        title, statement = top[1].strip(), statement[top.end() :]
    statement = tidy(statement)
    if authors := " and ".join(map(str, tree.value.get("author", []))):
        statement += f"\n\nThis assignment was set by {authors}."
    keys = [key for key in ("course", "header_includes") if key in tree.value]
    return _Sheet(
        str(title or path.stem),
        [f"{key}: {as_yaml(tree.value[key])}" for key in keys],
        statement.strip(),
        [replace(question, statement=tidy(question.statement)) for question in questions],
    )


def document_from_sheet(path: Path, kind: str) -> tuple[str, list[one_file.Cell]]:
    """The front matter and the cells of a project in one file."""
    sheet = _read(path, Path())
    header = [f"title: {as_yaml(sheet.title)}", "author: Your Name", "date: today"]
    # Other tools spell their keys with hyphens.
    header += [line.replace("header_includes:", "header-includes:", 1) for line in sheet.settings]
    cells: list[one_file.Cell] = [one_file.as_typed(kind, sheet.statement), *one_file.SEEDING]
    cells.append(one_file.Code("from reroll import claim, mean, proportion"))
    for number, question in enumerate(sheet.questions, start=1):
        points = f" points={question.points}" if question.points else ""
        title = one_file.as_typed(kind, question.title)
        heading = " ".join(filter(None, ["#", title, f"{{#prb-{number}{points}}}"]))
        cells.append(f"{heading}\n\n{one_file.as_typed(kind, question.statement)}")
        cells += [one_file.Code("# Your code goes here."), BLANK_ANSWER]
    return "\n".join(header), cells


def project_from_sheet(path: Path, configs: Path) -> tuple[str, str, str]:
    """The text of a config, a template and a simulation."""
    sheet = _read(path, configs)
    lines = [
        "format: 1",
        f"title: {as_yaml(sheet.title)}",
        "author: Your Name",
        "date: today",
        "seed: 1",
        "simulation: ",
        "template: ",
        *sheet.settings,
        "sections: [Problem Statement, Methodology, Results, Conclusion]",
        f"statement: {_block(sheet.statement, 2)}",
        "problems:",
    ]
    template = ["# Problem Statement", "{{ problem_statement() }}", "# Methodology", "# Results"]
    for number, question in enumerate(sheet.questions, start=1):
        lines += [f"  - id: {number}", *[f"    points: {question.points}"] * bool(question.points)]
        lines.append(f"    statement: {_block(question.statement, 6)}")
        heading = " ".join(filter(None, ["##", question.title, f"{{#prb-{number}}}"]))
        template += [heading, BLANK_ANSWER]
    return "\n".join(lines) + "\n", "\n\n".join([*template, "# Conclusion"]) + "\n", SIMULATION


def _without_machinery(body: Passage) -> str:
    """The sheet as it reads: no comments or hidden chunks, and other chunks as plain code."""
    kept, position = [], 0
    for span in scanner.scan(body, scanner.CODE):
        source = body.text[span.start : span.end]
        if span.kind == "comment":
            source = ""
        elif span.kind == "fence" and chunks.HEADER.match(source):
            chunk = chunks.read_chunk(body.cut(span.start, span.end), chunks.Options())
            is_shown = chunk.options.echo and chunk.options.include and chunk.code.text.strip()
            source = f"````{chunk.language}\n{chunk.code.text}\n````" if is_shown else ""
        kept += [body.text[position : span.start], source]
        position = span.end
    return "".join(kept) + body.text[position:]


def _rebased(prose: str, folder: str) -> str:
    return re.sub(
        rf"(?i)(?<=\]\()(?![/\\~]|\w+:)(?=[^()\n]+\.{IMAGES}\b)", lambda _: f"{folder}/", prose
    )


def _split(sheet: Passage) -> tuple[str, list[_Question]]:
    text = sheet.text
    code = [range(span.start, span.end) for span in scanner.scan(sheet, scanner.CODE)]
    for pattern in _STARTS:
        found = re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE)
        starts = [start for start in found if not any(start.start() in span for span in code)]
        if starts and not re.match(r"(?!1\D)\d+[.)]", starts[0][0]):  # a list counts from 1
            break
    else:
        hint = "start each with a heading such as `## Problem 1 (5 points)`"
        raise ReportError("no problems were found in this sheet", sheet.places[0], hint)
    questions = []
    for start, end in zip(
        starts, [*(start.start() for start in starts[1:]), len(text)], strict=True
    ):
        title, statement = start["title"], text[start.end() : end].strip()
        if points := _POINTS.search(title):
            title = title.replace(points[0], "")
        elif points := _POINTS.match(statement):
            statement = statement[points.end() :].lstrip(" .:")
        parts = [points[1]] if points else _POINTS.findall(statement)
        worth = f"{sum(map(float, parts)):g}" if parts else None
        questions.append(
            _Question(re.sub(r"\{[#.-].*\}", "", title).strip(" *_.:-–—"), worth, statement)
        )
    return text[: starts[0].start()], questions


def _from_markdown(markdown: str) -> str:
    """Without the rules and headings that shaped the sheet."""
    markdown = re.sub(r"(?:^|\n\n)[-*_]{3,}\s*\Z", "", markdown.strip()).strip()
    parts = re.split(r"(?ms)(^`{3,}.*?^`{3,})", markdown)
    parts[::2] = [re.sub(r"(?m)^#+ +(.+?)( \{.*\})? *$", r"**\1**\n", part) for part in parts[::2]]
    return "".join(parts)


def _from_plain_text(text: str) -> str:
    """Markdown that keeps the text's lines, and signs such as those in 2*3*4 or `# a comment`."""
    parts = scanner.split_math(text.strip())
    parts[::2] = [re.sub(r"[\\`*_^~#<@\[]", r"\\\g<0>", part) for part in parts[::2]]
    return re.sub(r"(?<=\S) *\n(?= *\S)", "  \n", "".join(parts))


def _block(markdown: str, indent: int) -> str:
    markdown = one_file.as_typed("md", markdown.strip())
    return "|\n" + textwrap.indent(markdown, " " * indent) if markdown else '""'
