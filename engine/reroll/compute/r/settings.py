"""What knitr is told about a document: its format, metadata and params, written as R."""

import json
import re
from collections.abc import Mapping
from fractions import Fraction
from numbers import Integral, Real
from pathlib import PurePosixPath
from typing import Any

from reroll import limits
from reroll.compute.figure_sizes import usual_size
from reroll.compute.outputs import CUT
from reroll.compute.text_params import text_params
from reroll.source.config.scalars import Typed, meaning, resolve
from reroll.source.config.yaml_reader import read_yaml
from reroll.source.formats import front_matter
from reroll.source.formats.chunks import Options, configure, is_r_code
from reroll.source.formats.metadata import format_name, pandoc_format
from reroll.source.job import Job
from reroll.stats.streams import seed_globals
from reroll.text.decoding import decode
from reroll.text.passage import Passage

LARGEST_INTEGER = 2**31 - 1
_OUR_FIGURE = (5.4, 3.4)
_KNITR_TRUTHS = {"yes": True, "on": True, "no": False, "off": False}
_KNITR_DATES = {"!date": "as.Date({})", "!datetime": 'as.POSIXct({}, tz = "GMT")'}


def settings(job: Job) -> str:
    metadata = _metadata(job)
    name = format_name(job.metadata, job.request.to)
    to = "latex"
    if job.dialect.has_knitr_defaults or job.request.to == "docx":
        to = pandoc_format(job.metadata, job.request.to)
    size: tuple[float, float] = _OUR_FIGURE
    if job.dialect.has_knitr_defaults:
        size = usual_size(job)
    usual_print = "paged" if name == "html_notebook" else "default"
    df_print = job.metadata.get("df_print")
    code = "\n".join(chunk.code.text for chunk in job.document.chunks)
    return r_value(
        {
            "input": PurePosixPath(job.source).name,
            "seed": seed_globals(job.seed, "<r>"),
            "today": str(job.config.today or ""),
            "lines": limits.OUTPUT_LINES,
            "cut": CUT.strip(),
            "to": to,
            "df_print": str(df_print or usual_print),
            "metadata": metadata,
            "chunk": _chunk_defaults(job, size),
            "number_texts": [found.text for found in text_params(job) if not found.is_quoted],
            "named_packages": sorted(set(re.findall(r"\b([A-Za-z][\w.]*)::", code))),
        }
    )


def params(job: Job, values: Mapping[str, Any]) -> str:
    seed = job.seed if job.seed <= LARGEST_INTEGER else job.seed % LARGEST_INTEGER
    given = dict(values)
    for name, typed in job.params.items():
        if repr(given[name]) == repr(resolve(typed)):  # no annotation has made it something else
            given[name] = _r_param(typed, job.dialect.has_knitr_defaults)
    return r_value({**given, "seed": seed}, runs_code=True)


def _r_param(typed: Any, as_knitr: bool) -> Any:
    """As knitr reads it. R's integers overflow at 2³¹, so `1.0e+5` must not become one."""
    if isinstance(typed, dict):
        return {key: _r_param(item, as_knitr) for key, item in typed.items()}
    if isinstance(typed, list):
        return [_r_param(item, as_knitr) for item in typed]
    if not isinstance(typed, Typed):
        return typed
    if as_knitr and typed.lower() in _KNITR_TRUTHS:
        return _KNITR_TRUTHS[typed.lower()]
    if as_knitr and re.fullmatch("0x[0-9a-fA-F]+", typed):
        return int(typed, 16)
    value = meaning(typed)
    return float(value) if type(value) is int and "e" in typed.lower() else value


def _metadata(job: Job) -> dict[str, Any]:
    """The front matter, with the names that the call has changed."""
    metadata: dict[str, Any] = resolve(dict(job.metadata), _r_meaning)  # keys are folded
    if not (job.dialect.is_config or job.dialect.has_cells):
        text = decode(job.files[job.source], job.source)
        header, _ = front_matter.split(Passage.of_file(job.source, text))
        if header and isinstance(typed := read_yaml(header).value, dict):
            metadata = resolve(typed, _r_meaning) | metadata
    for key in ("title", "subtitle", "author", "date"):
        if key in job.request.overrides:
            metadata[key] = getattr(job.config, key)
    return metadata


def _r_meaning(text: str) -> Any:
    return {"yes": True, "no": False}.get(text.lower(), meaning(text))


def _chunk_defaults(job: Job, size: tuple[float, float]) -> dict[str, Any]:
    ours = configure(Options(), job.config.execute, job.place("execute"))
    defaults = {}
    for key, value in job.config.execute.items():
        if not is_r_code(value):
            defaults[re.sub("[-_]", ".", key)] = resolve(value, _r_meaning)
    for key in ("echo", "eval", "include", "warning", "error"):
        defaults[key] = getattr(ours, key)
    if job.dialect.name == "quarto":  # It prints no `##`, and its `warning` covers messages.
        defaults = {"comment": "", "message": ours.warning} | defaults
    if not front_matter.is_execution_enabled(job.metadata):
        defaults["eval"] = False
    defaults["fig.width"] = ours.fig_width or size[0]
    defaults["fig.height"] = ours.fig_height or size[1]
    return defaults


def r_value(value: Any, runs_code: bool = False) -> str:
    """A value as R's YAML reader would give it. With `runs_code`, `!r …` is worked out."""
    if isinstance(value, Mapping):
        pairs = [f"{r_value(str(key))} = {r_value(item, runs_code)}" for key, item in value.items()]
        return f"list({', '.join(pairs)})"
    if isinstance(value, list | tuple):
        items = ", ".join(r_value(item, runs_code) for item in value)
        return f"c({items})" if _is_vector(value) else f"list({items})"
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, Integral) and abs(int(value)) <= LARGEST_INTEGER:
        return f"{value}L"
    if isinstance(value, Real | Fraction):
        return str(value).replace("inf", "Inf").replace("nan", "NaN")
    if runs_code and is_r_code(value):
        return f"eval(parse(text = {r_value(str(value).partition(' ')[2])}))"
    tag, _, text = str(value).partition(" ")
    if runs_code and tag in _KNITR_DATES:
        return _KNITR_DATES[tag].format(r_value(text))
    return json.dumps(str(value), ensure_ascii=False)


def _is_vector(items: list[Any] | tuple[Any, ...]) -> bool:
    """Whether R can hold the items together without changing their type."""
    are_numbers = all(isinstance(item, Real) and not isinstance(item, bool) for item in items)
    are_texts = all(isinstance(item, str) for item in items)
    are_truths = all(isinstance(item, bool) for item in items)
    return bool(items) and (are_numbers or are_texts or are_truths)
