"""`build` and `run`, from Python."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from reroll.cache import usual_folder
from reroll.errors import Fault, ReportError, UsageError
from reroll.source.config.scalars import as_yaml
from reroll.source.config.settings import COVER, as_cover_text
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.source.location import find_source
from reroll.system.processes.pool import Pool
from reroll.workflows.build import build_report, output_format
from reroll.workflows.results import compute_results

Source = str | os.PathLike[str]


def build(
    source: Source,
    *,
    seed: int | None = None,
    params: Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
    output: Source | None = None,
    to: Literal["pdf", "html", "docx"] | None = None,
    cache: bool = True,
    profile: str | Sequence[str] = (),
    stored_outputs: bool = False,
) -> Path:
    """Build a report, and give its path. `overrides` replace keys of the config."""
    if to not in ("pdf", "html", "docx", None):
        raise UsageError(f"`to` is pdf, html or docx, not {to}")
    request = _request(seed, params or {}, overrides or {})
    names = profile.split(",") if isinstance(profile, str) else profile
    profiles = tuple(dict.fromkeys(name.strip() for name in names))
    request = replace(request, profiles=profiles, stored_outputs=stored_outputs)
    target = os.fspath(output) if output else None
    request = replace(request, to=output_format(target, to))
    folder = usual_folder() if cache else None
    try:
        built = build_report(source, request, target, Pool(), folder)
    except ReportError as error:
        _warn(error.warnings, UserWarning)
        raise
    _warn(built.warnings, UserWarning)
    return built.path


def run(
    source: Source, *, seed: int | None = None, params: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Compute a report's results in this process, and give them by name."""
    from reroll.compute.python import callers_figures  # `build` needs no matplotlib in this process

    job = load_job(find_source(source), _request(seed, params or {}, {}))
    try:
        with callers_figures.set_aside():
            results, faults = compute_results(job, Pool())
    except ReportError as error:
        _warn(error.warnings, RuntimeWarning)
        raise
    _warn(faults, RuntimeWarning)
    return results


def _warn(faults: Iterable[Fault], category: type[Warning]) -> None:
    """At the line that called `build` or `run`."""
    for fault in faults:
        warnings.warn(str(fault), category, stacklevel=3)


def _request(seed: Any, params: Mapping[str, Any], overrides: Mapping[str, Any]) -> Request:
    if seed is not None and not (str(seed).isdecimal() and int(seed) < 2**128):
        raise UsageError(f"a seed is a whole number from 0 up, not {seed!r}")
    return Request(
        None if seed is None else int(seed),
        {name: as_yaml(value) for name, value in params.items()},
        {
            key: as_cover_text(str(value))
            if key in COVER and not isinstance(value, list)
            else as_yaml(value)
            for key, value in overrides.items()
        },
    )
