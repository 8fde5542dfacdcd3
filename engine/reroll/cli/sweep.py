"""`reroll sweep`."""

from argparse import Namespace
from collections import defaultdict
from dataclasses import asdict

from reroll.cli import console, requests
from reroll.errors import UsageError, shorten
from reroll.processes.outputs import check_output
from reroll.source.load import load_job
from reroll.source.location import find_source
from reroll.stats.calibration import LEVEL, POWER, Calibration
from reroll.stats.estimates import USUAL_LEVEL, Estimate
from reroll.workflows.sweep import Sweep, sweep

FORMAT = 1


def execute(arguments: Namespace) -> int:
    job = load_job(find_source(arguments.source), requests.request(arguments))
    if arguments.variants and not job.config.variants:
        raise UsageError("the config lists no variants", hint="add `variants:` to it")
    if arguments.plot:
        inputs = [job.root / name for name in (*job.files, *job.large_files)]
        check_output(arguments.plot, arguments.plot.suffix.lower(), inputs)
    pool = requests.pool(arguments)
    result = sweep(job, arguments.seeds, arguments.variants, pool, arguments.timeout)
    if arguments.json:
        console.show_json(_as_json(result))
    else:
        _show(result)
    if arguments.plot:
        from reroll.workflows.sweep_plot import plot

        console.warn(plot(job, result, arguments.plot))
    return 0 if result.passed else 1


def _as_json(result: Sweep) -> dict[str, object]:
    return {
        "format": FORMAT,
        "seeds": result.seeds,
        "passed": result.passed,
        "failures": [
            {"seed": failure.seed, "message": failure.message} for failure in result.failures
        ],
        "unrepeatable": result.unrepeatable,
        "estimates": {name: asdict(found) for name, found in result.calibrations.items()},
    }


def _show(result: Sweep) -> None:
    by_cause = defaultdict(list)
    for failure in result.failures:
        by_cause[failure.cause].append(failure)
    for failures in by_cause.values():
        seeds = shorten(", ".join(str(failure.seed) for failure in failures), 200)
        console.show(f"{len(failures):,} of {result.seeds:,} seeds fail in one way: {seeds}")
        console.show(f"With --seed {failures[0].seed}:\n{failures[0].message}\n")
    for name in result.unrepeatable:
        console.show(f"{name} differs between two runs of one seed")
        console.show("  hint: draw from `rng`, not from an unseeded generator or the clock\n")
    if result.calibrations:
        header = ["Estimate", "Bias", "Detectable", "Coverage", "Verdict"]
        rows = [
            [name, *_cells(found, result.estimates[name])]
            for name, found in result.calibrations.items()
        ]
        console.show_table(header, rows)
        console.show(
            f"\n± is one Monte Carlo standard error. A bias fails at the {LEVEL} level over all "
            f"estimates;\none of the detectable size is found {POWER:.0%} of the time. Coverage is "
            "only advice:\na right interval covers less than its level on skewed or few data.\n"
        )
    console.show(_summary(result))


def _summary(result: Sweep) -> str:
    biased = [name for name, found in result.calibrations.items() if found.biased]
    verdict = "passed" if result.passed else "FAILED"
    summary = f"{verdict}: {result.seeds:,} seeds, {len(result.failures):,} failing"
    if biased:
        summary += f"; biased: {', '.join(biased)}"
    if result.unrepeatable:
        summary += f"; not repeatable: {', '.join(result.unrepeatable)}"
    return summary


def _cells(found: Calibration, estimates: list[Estimate]) -> list[str]:
    bias = f"{found.bias:+.2g}"
    if found.bias_se is not None:
        bias += f" ± {found.bias_se:.2g}"
    detectable = ""
    if found.detectable_bias is not None:
        detectable = f"{found.detectable_bias:.2g}"
    if found.biased:
        verdict = "BIASED"
    elif found.bias_se is None:
        verdict = "too few seeds"
    else:
        verdict = "ok"
    coverage = ""
    if found.coverage is not None:
        coverage_se = found.coverage_se or 0
        coverage = f"{found.coverage:.1%} ± {coverage_se:.1%}"
        level = min(estimate.level for estimate in estimates)
        if level != USUAL_LEVEL:
            coverage += f" (level {100 * level:.10g}%)"
        if found.coverage + 3 * coverage_se < level:
            verdict += ", low coverage"
    if cautions := sum(1 for estimate in estimates if estimate.caution):
        verdict += f", {cautions:,} with a caution"
    return [bias, detectable, coverage, verdict]
