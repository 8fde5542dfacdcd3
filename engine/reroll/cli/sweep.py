"""`reroll sweep`."""

from argparse import Namespace
from collections import defaultdict
from dataclasses import asdict, replace

from reroll.cli import console, requests
from reroll.errors import Fault, UsageError, shorten
from reroll.source.load import load_job
from reroll.source.location import find_source
from reroll.stats.calibration import LEVEL, POWER, Calibration
from reroll.stats.estimates import USUAL_LEVEL, Estimate
from reroll.system.outputs import check_output
from reroll.workflows.sweep import SeenWarning, Sweep, sweep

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
    console.warn([_with_seeds(warning, result.seeds) for warning in result.warnings])
    if arguments.json:
        console.show_json(_as_json(result))
    else:
        _show(result)
    if arguments.plot:
        from reroll.workflows.sweep_plot import plot

        console.warn(plot(job, result, arguments.plot))
    return 0 if result.passed else 1


def _with_seeds(warning: SeenWarning, swept: int) -> Fault:
    fault, seeds = warning.fault, warning.seeds
    if len(seeds) == swept:
        return fault
    count = f"in {len(seeds):,} of {swept:,} seeds, such as --seed {seeds[0]}"
    return replace(fault, detail=f"{fault.detail}\n{count}".lstrip("\n"))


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
        "units": result.units,
        "warnings": [
            {"message": str(warning.fault), "seeds": len(warning.seeds)}
            for warning in result.warnings
        ],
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
        console.show("  hint: draw from `rng`, not from the system's entropy or the clock\n")
    if result.calibrations:
        header = ["Estimate", "Bias", "Detectable", "Coverage", "Verdict"]
        rows = [
            [result.label(name), *_cells(found, result.estimates[name])]
            for name, found in result.calibrations.items()
        ]
        console.show_table(header, rows)
        console.show(
            f"\n± is one Monte Carlo standard error. A bias fails at the {LEVEL} level over all "
            f"estimates;\none of the detectable size is found {POWER:.0%} of the time. Coverage "
            "fails only if\nintervals with no caution miss far more often than their level says.\n"
        )
    for name, found in result.calibrations.items():
        _explain(name, found)
    console.show(_summary(result))


def _explain(name: str, found: Calibration) -> None:
    if found.ignores_seed:
        console.show(f"{name}: every seed gave the same value")
        console.show("  hint: draw from reroll's `rng`, not from a generator with its own seed\n")
    elif found.misses_too_often and not found.biased:
        misses = f"{found.silent_misses:,} of {found.seeds:,} intervals"
        console.show(f"{name}: {misses} miss the exact value with no caution")
        console.show(
            "  hint: if the runs depend on each other, use batch_means() or replicate(); "
            "if they are skewed, make more\n"
        )


def _summary(result: Sweep) -> str:
    found = result.calibrations
    # A bias makes intervals miss, so it is named alone.
    narrow = [name for name in found if found[name].misses_too_often and not found[name].biased]
    findings = {
        "biased": [name for name in found if found[name].biased],
        "intervals miss too often": narrow,
        "ignores the seed": [name for name in found if found[name].ignores_seed],
        "not repeatable": result.unrepeatable,
    }
    verdict = "passed" if result.passed else "FAILED"
    summary = f"{verdict}: {result.seeds:,} seeds, {len(result.failures):,} failing"
    for finding, names in findings.items():
        if names:
            summary += f"; {finding}: {', '.join(names)}"
    return summary


def _cells(found: Calibration, estimates: list[Estimate]) -> list[str]:
    if found.ignores_seed:
        return ["", "", "", "IGNORES THE SEED"]
    bias = f"{found.bias:+.2g}"
    if found.bias_se is not None:
        bias += f" ± {found.bias_se:.2g}"
    detectable = ""
    if found.detectable_bias is not None:
        detectable = f"{found.detectable_bias:.2g}"
    if found.biased:
        verdict = "BIASED"
    elif found.misses_too_often:
        verdict = "MISSES TOO OFTEN"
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
        if found.coverage + 3 * coverage_se < level and not found.misses_too_often:
            verdict += ", low coverage"
    if cautions := sum(1 for estimate in estimates if estimate.caution):
        verdict += f", {cautions:,} with a caution"
    return [bias, detectable, coverage, verdict]
