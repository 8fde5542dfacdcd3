"""Draw a sweep's intervals against the exact values."""

import io
from pathlib import Path

from reroll.compute import figures
from reroll.errors import Fault, ReportError
from reroll.source.job import Job
from reroll.system.checksums import with_checksum
from reroll.system.outputs import write_output
from reroll.workflows.sweep import Sweep

INTERVALS_SHOWN = 100
ESTIMATES_SHOWN = 24
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}  # so that the bytes repeat


def plot(job: Job, result: Sweep, path: Path) -> list[Fault]:
    """Gives the line for the user, if another file was moved aside."""
    if not (names := list(result.estimates)[:ESTIMATES_SHOWN]):
        raise ReportError("there is nothing to plot", hint="give an estimate its `exact` value")
    with figures.style():
        figure = figures.blank(7, 1.5 * len(names) + 0.4)
        for axes, name in zip(figure.subplots(len(names), squeeze=False).flat, names, strict=True):
            shown = list(enumerate(result.estimates[name][:INTERVALS_SHOWN], start=1))
            for is_miss, colour in ((False, "C0"), (True, "C1")):
                runs = [(n, e.low, e.high) for n, e in shown if e.covers == (not is_miss)]
                if runs:
                    axes.vlines(*zip(*runs, strict=True), colors=colour, linewidth=1 + is_miss)
            numbers = [number for number, _ in shown]
            axes.plot(numbers, [e.value for _, e in shown], "k.", markersize=2)
            axes.plot(
                numbers, [e.exact for _, e in shown], "k-", linewidth=0.8, drawstyle="steps-mid"
            )
            axes.set_ylabel(result.units.get(name, ""), parse_math=False)
            calibration = result.calibrations[name]
            coverage = (
                "" if calibration.coverage is None else f", {calibration.coverage:.1%} cover it"
            )
            verdict = ", biased" * calibration.biased
            axes.set_title(
                f"{name}: intervals and the exact value{coverage}{verdict}",
                loc="left",
                parse_math=False,
            )
        axes.set_xlabel("Run (the wider, orange intervals miss)")
        image = io.BytesIO()
        kind = path.suffix[1:].lower()
        figure.savefig(image, format=kind, dpi=150, metadata=_NO_DATE.get(kind))
    data = with_checksum(image.getvalue(), "plot", job.source)
    return write_output(path, data, job.root / job.source)
