"""The compliance table of several requirements, and the table of a choice of the best."""

from collections.abc import Mapping
from typing import Any

from reroll.errors import ReportError
from reroll.stats.decisions.requirements import Requirement
from reroll.stats.decisions.selection import Best
from reroll.weave.numbers.cautions import with_cautions_of
from reroll.weave.numbers.decisions import Stated, stated
from reroll.weave.numbers.language import words
from reroll.weave.numbers.uncertainty import level_text
from reroll.weave.numbers.writing import Interval
from reroll.weave.placing import Placer, as_text
from reroll.weave.tables.columns import OF_ESTIMATES, formatted


def is_decision(data: Any) -> bool:
    if isinstance(data, Mapping) and data:
        return all(isinstance(each, Requirement | Stated) for each in data.values())
    return isinstance(data, Best)


def decision_rows(placer: Placer, data: Any, form: Any, by_name: bool) -> list[dict[str, Any]]:
    """Rows under their headers or, for a template that picks columns, under fixed names."""
    if not isinstance(form, str | int | None) or form in OF_ESTIMATES:
        hint = 'for a form of its own, filter a row first: {"Scrap": scrap | percent} | table'
        raise ReportError('this table takes one format of numbers, such as "percent"', hint=hint)

    def write(number: Any) -> str:
        return as_text(number if form is None else formatted(placer, [number], form)[0])

    headers, rows = _choice(data, write) if isinstance(data, Best) else _compliance(data, write)
    keys = list(headers if by_name else headers.values())
    return [dict(zip(keys, row, strict=True)) for row in rows]


def _compliance(data: Mapping[Any, Any], write: Any) -> tuple[dict[str, str], list[list[Any]]]:
    texts = [each if isinstance(each, Stated) else stated(each, write) for each in data.values()]
    levels = {text.parts.level for text in texts if text.parts.level and text.parts.interval}
    rows = []
    for name, text in zip(data, texts, strict=True):
        parts = text.parts
        interval = parts.interval
        if interval and parts.level and len(levels) > 1:
            interval = f"{interval} ({level_text(parts.level)})"
        result, verdict = (with_cautions_of(part, text) for part in (parts.result, parts.verdict))
        rows.append([name, result, interval, parts.limit, parts.margin, verdict])
    headers = {"name": words()["requirement"], "result": words()["result"]}
    headers["interval"] = _interval_header(levels)
    return headers | {name: words()[name] for name in ("limit", "margin", "verdict")}, rows


def _choice(choice: Best, write: Any) -> tuple[dict[str, str], list[list[Any]]]:
    rows = []
    for name, gap in choice.gaps.items():
        numbers = (choice.means[name], gap, Interval(gap, states_level=False))
        verdict = words()["candidate" if name in choice.candidates else "ruled_out"]
        cells = (with_cautions_of(write(number), number) for number in numbers)
        rows.append([name, *cells, with_cautions_of(verdict, gap)])
    headers = {"name": words()["scenario"], "mean": words()["mean"], "gap": words()["gap"]}
    return headers | {
        "interval": _interval_header({choice.level}),
        "verdict": words()["verdict"],
    }, rows


def _interval_header(levels: set[float]) -> str:
    if len(levels) != 1:
        return words()["interval"]
    return words().fill("interval_at", level=level_text(min(levels)))
