"""A bank with one line and several tellers: the M/M/c queue, in minutes."""

from collections.abc import Generator as Process
from dataclasses import dataclass
from fractions import Fraction
from math import factorial
from typing import Annotated, Any

import numpy as np
import simpy
from matplotlib.axes import Axes
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt

from reroll import (
    Estimate,
    batch_means,
    difference,
    figure,
    mean,
    plots,
    replicate,
    result,
    runs_needed,
    warmup_length,
)

Positive = Annotated[Fraction, Field(gt=0)]
Tellers = Annotated[int, Field(ge=1, le=100)]
Runs = Annotated[int, Field(ge=10)]
Customers = Annotated[int, Field(ge=200)]
Waits = NDArray[np.float64]


@dataclass
class Bank:
    gap: float  # the mean time between arrivals
    service: float  # the mean time at a teller
    tellers: int
    chance_of_waiting: Fraction
    mean_wait: Fraction


@result
def bank(arrival_rate: Positive, service: Positive, tellers: Tellers) -> Bank:
    """The model, with its exact steady state from Erlang's C formula."""
    load = arrival_rate * service
    if load >= tellers:
        raise ValueError(
            f"the line grows for ever: arrival_rate × service, {float(load):g}"
            f", must be less than tellers, {tellers}"
        )
    some_free = sum(load**k / factorial(k) for k in range(tellers))
    all_busy = load**tellers / factorial(tellers) / (1 - load / tellers)
    chance = all_busy / (some_free + all_busy)
    wait = chance * service / (tellers - load)
    return Bank(float(1 / arrival_rate), float(service), tellers, chance, wait)


def simulate(rng: Generator, bank: Bank, count: int, rule: str) -> Waits:
    """The waits of the first `count` customers to enter an empty bank."""
    arrivals, services = rng.spawn(2)
    env = simpy.Environment()
    tellers = simpy.PriorityResource(env, bank.tellers)
    waits: dict[int, float] = {}

    def customer(number: int, job: float) -> Process[simpy.Event]:
        arrived = env.now
        priority: Any = job if rule == "sjf" else 0  # ties go by arrival
        with tellers.request(priority) as turn:
            yield turn
            if number < count:
                waits[number] = env.now - arrived
            yield env.timeout(job)

    def door() -> Process[simpy.Event]:
        number = 0
        while len(waits) < count:  # later arrivals may still go ahead
            yield env.timeout(arrivals.exponential(bank.gap))
            env.process(customer(number, services.exponential(bank.service)))
            number += 1

    env.process(door())
    env.run()
    return np.array([waits[number] for number in range(count)])


@result
def waits(
    rng: Generator, bank: Bank, runs: Runs, warmup: int, customers: Customers
) -> dict[str, Waits]:
    """For each rule, a row for each run, on common random numbers."""
    rules = {
        "fifo": lambda rng: simulate(rng, bank, warmup + customers, "fifo"),
        "sjf": lambda rng: simulate(rng, bank, warmup + customers, "sjf"),
    }
    return replicate(rules, runs, rng)


@result
def suggested_warmup(waits: dict[str, Waits]) -> int:
    return warmup_length(waits["fifo"])


@result
def replicated(
    waits: dict[str, Waits], warmup: NonNegativeInt, bank: Bank
) -> dict[str, Estimate]:
    kept = waits["fifo"][:, warmup:]
    return {
        "wait": mean(kept.mean(axis=1), bank.mean_wait),
        "chance": mean((kept > 0).mean(axis=1), bank.chance_of_waiting),
    }


@result
def needed_runs(replicated: dict[str, Estimate], precision: Positive) -> int:
    return runs_needed(replicated["wait"], float(precision))


@result
def batched(
    rng: Generator, bank: Bank, warmup: int, runs: int, customers: int
) -> Estimate:
    series = simulate(rng, bank, warmup + runs * customers, "fifo")
    return batch_means(series, warmup, bank.mean_wait)


@result
def compared(waits: dict[str, Waits], warmup: int) -> dict[str, Any]:
    """The two rules, by each run's mean wait and by its longest."""
    found = {}
    measures: dict[str, Any] = {"mean": np.mean, "longest": np.max}
    for name, measure in measures.items():
        fifo = measure(waits["fifo"][:, warmup:], axis=1)
        sjf = measure(waits["sjf"][:, warmup:], axis=1)
        found[name] = {
            "fifo": mean(fifo),
            "sjf": mean(sjf),
            "paired": difference(sjf, fifo, paired=True),
            "unpaired": difference(sjf, fifo),
        }
    return found


@figure(height=2.2)
def welch(ax: Axes, waits: dict[str, Waits], warmup: int, bank: Bank) -> None:
    plots.warmup(ax, waits["fifo"], bank.mean_wait, cut=warmup)
    ax.set(xlabel="Customer", ylabel="Wait (min)")


@figure(height=1.3)
def side_by_side(ax: Axes, estimates: dict[str, Estimate], label: str) -> None:
    plots.intervals(ax, estimates, label=label)
