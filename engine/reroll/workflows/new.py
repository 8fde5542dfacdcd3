"""Start an assignment: from the starter, or from a sheet."""

import json
import os
import re
from pathlib import Path

from reroll.errors import Place, ReportError, UsageError
from reroll.source.config.validation import json_schema
from reroll.system.files import write_whole
from reroll.system.paths import name_fault
from reroll.workflows.sheet import project_from_sheet

STARTER = Path(__file__).with_name("starter")
SCHEMA = Path("configs/schema.json")


def new(name: str, sheet: Path | None) -> list[Path]:
    """Write the files, or none of them if one exists. Gives their paths."""
    if not re.fullmatch(r"\w[\w-]{,60}", name):
        raise UsageError(f"`{name}` cannot name an assignment", hint="use letters, digits, _ and -")
    if fault := name_fault(name):
        raise UsageError(f"`{name}` cannot name an assignment: {fault}", hint="choose another name")
    code = Path("engine/simulations" if os.path.isdir("engine/simulations") else "simulations")
    paths = [Path(f"configs/{name}.yaml"), Path(f"templates/{name}.md"), code / f"{name}.py"]
    for path in (*paths, Path(f"configs/{name}.yml")):
        if os.path.lexists(path):
            raise ReportError("this exists already", Place(str(path)), "choose another name")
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


def schema_text() -> str:
    return json.dumps(json_schema(), indent=2) + "\n"
