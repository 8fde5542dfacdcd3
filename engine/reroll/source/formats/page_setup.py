"""The margins and the depth of the contents that another tool's front matter asks for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from reroll.source.formats.metadata import as_list, format_name
from reroll.source.job import Job

DEEPEST_HEADING = 6
GEOMETRY_IN_HEADER = re.compile(r"\\usepackage\[([^\]]*)\]\{geometry\}|\\geometry\{([^{}]*)\}")
# All in inches. Tables, formulas and figures are fitted to at least this much text.
_LEAST_WIDTH, _LEAST_HEIGHT = 5.4, 8.4
_LEAST_MARGIN = 0.35  # for the running header and the page's number
_PAPERS = {"letter": (8.5, 11), "a4": (8.27, 11.69)}
_UNITS = {"in": 1, "cm": 1 / 2.54, "mm": 1 / 25.4, "pt": 1 / 72.27}
_SIDES = ("top", "right", "bottom", "left")
_SETS: dict[str, tuple[str, ...]] = {
    "margin": _SIDES,
    "hmargin": ("left", "right"),
    "vmargin": ("top", "bottom"),
    **{name: (side,) for side in _SIDES for name in (side, f"{side[0]}margin")},
}


@dataclass(frozen=True)
class Margins:
    sides: tuple[float, ...]  # top, right, bottom, left
    text_width: float


def margins_of(job: Job) -> Margins | None:
    return margins(job.metadata, job.config.header_includes, job.config.paper)


def margins(metadata: Mapping[str, Any], headers: Iterable[str], paper: str) -> Margins | None:
    """None if none are asked for, or if we cannot give all that is asked."""
    width, height = _PAPERS[paper]
    usual = (width - _LEAST_WIDTH) / 2
    sides = {"top": 1.0, "right": usual, "bottom": 1.0, "left": usual}
    options = [option for option in _options(metadata, headers) if option != f"{paper}paper"]
    for option in options:
        given = re.fullmatch(r"(\w+)=(\d*\.?\d+)(in|cm|mm|pt)", option)
        if not given or given[1] not in _SETS:
            return None
        sides |= dict.fromkeys(_SETS[given[1]], float(given[2]) * _UNITS[given[3]])
    width -= sides["left"] + sides["right"]
    height -= sides["top"] + sides["bottom"]
    has_room = round(width, 2) >= _LEAST_WIDTH and height >= _LEAST_HEIGHT
    if not options or not has_room or min(sides.values()) < _LEAST_MARGIN:
        return None
    return Margins(tuple(sides.values()), width)


def _options(metadata: Mapping[str, Any], headers: Iterable[str]) -> list[str]:
    """Those of LaTeX's geometry package, such as `left=2cm`."""
    typed = [str(item) for item in as_list(metadata.get("geometry"))]
    typed += [f"{s}={metadata[f'margin_{s}']}" for s in _SIDES if f"margin_{s}" in metadata]
    header = re.sub(r"(?<!\\)%.*", "", "\n".join(headers))
    typed += ["".join(groups) for groups in GEOMETRY_IN_HEADER.findall(header)]
    return [option for option in re.sub(r"\s", "", ",".join(typed)).split(",") if option]


def typed_depth(metadata: Mapping[str, Any]) -> int | None:
    typed = str(metadata.get("toc_depth"))
    return min(int(typed), DEEPEST_HEADING) if re.fullmatch(r"[1-9]", typed) else None


def toc_depth(job: Job) -> int:
    """Quarto and R Markdown list three levels, except in R Markdown's PDF."""
    lists_three = job.dialect.name == "quarto" or (
        job.dialect.name == "rmarkdown" and "pdf" not in format_name(job.metadata)
    )
    return typed_depth(job.metadata) or (3 if lists_three else 2)
