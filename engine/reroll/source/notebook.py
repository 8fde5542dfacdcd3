"""Read a Jupyter notebook as a document with chunks. Its stored outputs are not used."""

import json
import re
from typing import Any

from reroll.errors import Place, ReportError
from reroll.text.decoding import printable
from reroll.text.passage import Passage

# The tags of Jupyter Book, nbconvert and papermill, as chunk options.
_TAGS = {
    "parameters": "tags: [parameters]",
    "remove-cell": "include: false",
    "remove-input": "echo: false",
    "hide-input": "echo: false",
    "remove-output": "output: false",
    "raises-exception": "error: true",
    "skip-execution": "eval: false",
}


def read_notebook(name: str, text: str) -> Passage:
    try:
        notebook = json.loads(text)
        language = notebook["metadata"].get("kernelspec", {}).get("language", "python").lower()
        cells = [
            _cell(name, number, cell, language)
            for number, cell in enumerate(notebook["cells"], start=1)
        ]
    except json.JSONDecodeError as error:
        hint = "open it in Jupyter and save it again"
        place = Place(name, error.lineno)
        raise ReportError(f"the notebook is damaged: {error.msg}", place, hint) from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        hint = "open it in Jupyter and save it in notebook format 4"
        raise ReportError("this is not a Jupyter notebook", Place(name), hint) from None
    gap = Passage.at(Place(name), "")
    return Passage.joined([part for cell in cells for part in (cell, gap)] or [gap])


def _cell(name: str, number: int, cell: dict[str, Any], language: str) -> Passage:
    source = printable("".join(cell["source"]))
    tags = [tag.replace("_", "-") for tag in cell.get("metadata", {}).get("tags", [])]
    place = Place(name, cell=number)
    if cell["cell_type"] != "code":
        for file, forms in cell.get("attachments", {}).items():
            kind, data = next(iter(forms.items()), ("", ""))
            url = f"data:{kind};base64,{''.join(''.join(data).split())}"
            source = source.replace(f"attachment:{file}", url)
        return Passage.of_file(name, "" if "remove-cell" in tags else source, number)
    if "injected-parameters" in tags:
        return Passage.at(place, "")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    options = [
        f"#| {option}"
        for option in dict.fromkeys(_TAGS[tag] for tag in tags if tag in _TAGS)
        if f"#| {option.split()[0]}" not in source
    ]
    opening = Passage.at(place, "\n".join([f"{fence}{{{language}}}", *options]))
    return Passage.joined(
        [opening, Passage.of_file(name, source, number), Passage.at(place, fence)]
    )
