"""A bank with one line and several tellers: the M/M/c queue, in minutes."""

from fractions import Fraction
from math import factorial
from typing import Annotated, Any

import numpy as np
import simpy
from matplotlib.axes import Axes
from numpy.random import Generator
from pydantic import Field, NonNegativeInt

import reroll
from reroll import Estimate, difference, figure, mean, plots, result

Positive = Annotated[Fraction, Field(gt=0)]
Tellers = Annotated[int, Field(ge=1, le=100)]
Runs = Annotated[int, Field(ge=10)]
Customers = Annotated[int, Field(ge=200)]
Named = dict[str, Any]


@result
def bank(arrival_rate: Positive, service: Positive, tellers: Tellers) -> Named:
    """The model, with its exact steady state from Erlang's C formula."""
    load = arrival_rate * service
    if load >= tellers:
        raise ValueError("the line grows for ever: it needs more tellers")
    some_free = sum(load**k / factorial(k) for k in range(tellers))
    all_busy = load**tellers / factorial(tellers) / (1 - load / tellers)
    chance = all_busy / (some_free + all_busy)
    model = {"gap": 1 / arrival_rate, "service": service, "tellers": tellers}
    exact = {"chance": chance, "wait": chance * service / (tellers - load)}
    return model | exact


def simulate(rng: Generator, bank: Named, count: int, rule: str) -> Any:
    """The waits of the first `count` customers to enter an empty bank."""
    arrivals, services = rng.spawn(2)
    env = simpy.Environment()
    tellers = simpy.PriorityResource(env, bank["tellers"])
    waits: dict[int, float] = {}

    def customer(number: int) -> simpy.events.ProcessGenerator:
        yield env.timeout(arrivals.exponential(float(bank["gap"])))
        if len(waits) < count:  # later arrivals may still go ahead
            env.process(customer(number + 1))
        arrived = env.now
        job: Any = services.exponential(float(bank["service"]))
        with tellers.request(priority=job if rule == "sjf" else 0) as turn:
            yield turn
            if number < count:
                waits[number] = env.now - arrived
            yield env.timeout(job)

    env.process(customer(0))
    env.run()
    return np.array([waits[number] for number in range(count)])


@result
def waits(
    rng: Generator, bank: Named, runs: Runs, warmup: int, customers: Customers
) -> Named:
    """For each rule, a row for each run, on common random numbers."""
    rules = {
        "fifo": lambda rng: simulate(rng, bank, warmup + customers, "fifo"),
        "sjf": lambda rng: simulate(rng, bank, warmup + customers, "sjf"),
    }
    return reroll.replicate(rules, runs, rng)


@result
def replicated(
    waits: Named, warmup: NonNegativeInt, bank: Named, precision: Positive
) -> Named:
    kept = waits["fifo"][:, warmup:]
    wait = mean(kept.mean(axis=1), bank["wait"])
    return {
        "wait": wait,
        "chance": mean((kept > 0).mean(axis=1), bank["chance"]),
        "suggested_warmup": reroll.warmup_length(waits["fifo"]),
        "needed_runs": reroll.runs_needed(wait, float(precision)),
    }


@result
def batched(
    rng: Generator, bank: Named, warmup: int, runs: int, customers: int
) -> Estimate:
    series = simulate(rng, bank, warmup + runs * customers, "fifo")
    return reroll.batch_means(series, warmup, bank["wait"])


@result
def compared(waits: Named, warmup: int) -> Named:
    """The two rules, by each run's mean wait and by its longest."""
    found: Named = {}
    measures: Named = {"mean": np.mean, "longest": np.max}
    for name, measure in measures.items():
        fifo = measure(waits["fifo"][:, warmup:], axis=1)
        sjf = measure(waits["sjf"][:, warmup:], axis=1)
        found[name] = {"fifo": mean(fifo), "sjf": mean(sjf)}
        found[name]["paired"] = difference(sjf, fifo, paired=True)
        found[name]["unpaired"] = difference(sjf, fifo)
    return found


@figure(height=2.2)
def welch(ax: Axes, waits: Named, warmup: int, bank: Named) -> None:
    plots.warmup(ax, waits["fifo"], bank["wait"], cut=warmup)
    ax.set(xlabel="Customer", ylabel="Wait (min)")


@figure(height=1.1)
def side_by_side(ax: Axes, estimates: Named, label: str) -> None:
    plots.intervals(ax, estimates, label=label)
