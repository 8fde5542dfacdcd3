"""Start an assignment: from the starter, or from a sheet."""

import json
import os
import re
from pathlib import Path

from reroll.errors import Place, ReportError, UsageError
from reroll.source import one_file
from reroll.source.config.validation import json_schema
from reroll.system.files import write_whole
from reroll.system.paths import name_fault
from reroll.workflows.sheet import document_from_sheet, project_from_sheet

STARTER = Path(__file__).with_name("starter")
SCHEMA = Path("configs/schema.json")


def new(name: str, sheet: Path | None, kind: str | None = None) -> list[Path]:
    """Write the files, or none of them if one exists. Gives their paths."""
    if not re.fullmatch(r"\w[\w-]{,60}", name):
        raise UsageError(f"`{name}` cannot name an assignment", hint="use letters, digits, _ and -")
    if fault := name_fault(name):
        raise UsageError(f"`{name}` cannot name an assignment: {fault}", hint="choose another name")
    if kind:
        return [_new_document(Path(name + one_file.SUFFIXES[kind]), sheet, kind)]
    code = Path("engine/simulations" if os.path.isdir("engine/simulations") else "simulations")
    paths = [Path(f"configs/{name}.yaml"), Path(f"templates/{name}.md"), code / f"{name}.py"]
    for path in (*paths, Path(f"configs/{name}.yml")):
        _check_free(path)
    if sheet:
        config, template, simulation = project_from_sheet(sheet, paths[0].parent)
    else:
        files = ("config.yaml", "template.md", "simulation.py")
        config, template, simulation = (
            (STARTER / file).read_text(encoding="utf-8") for file in files
        )
    config = re.sub(r"(?m)^simulation: .*", f"simulation: ../{paths[2].as_posix()}", config)
    config = re.sub(r"(?m)^template: .*", f"template: ../{paths[1].as_posix()}", config)
    config = f"# yaml-language-server: $schema={SCHEMA.name}\n{config}"
    for path, text in zip(paths, (config, template, simulation), strict=True):
        write_whole(path, text.encode())
    if not os.path.lexists(SCHEMA):
        write_whole(SCHEMA, schema_text().encode())
    return paths


def _check_free(path: Path) -> None:
    if os.path.lexists(path):
        raise ReportError("this exists already", Place(str(path)), "choose another name")


def _new_document(path: Path, sheet: Path | None, kind: str) -> Path:
    _check_free(path)
    header, cells = document_from_sheet(sheet, kind) if sheet else _starter_document()
    write_whole(path, one_file.text_of(kind, header, cells).encode())
    return path


def _starter_document() -> tuple[str, list[one_file.Cell]]:
    _, header, body = (STARTER / "document.qmd").read_text(encoding="utf-8").split("---\n", 2)
    parts = re.split(r"(?ms)^```\{python\}\n(.*?)^```$", body)
    cells = [one_file.Code(part) if i % 2 else part for i, part in enumerate(parts)]
    return header, [*one_file.SEEDING, *cells]


def schema_text() -> str:
    return json.dumps(json_schema(), indent=2) + "\n"
