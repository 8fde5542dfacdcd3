import random

import numpy as np

import reroll
from reroll import figure, plots, result


def waits(rng, service, customers):
    arrivals, services = rng.spawn(2)
    gaps = arrivals.exponential(2, customers)
    walk = np.cumsum(services.exponential(service, customers) - gaps)
    return walk - np.minimum.accumulate(np.minimum(walk, 0))


@result
def runs(rng, service, days):
    clerks = {
        "usual": lambda rng: waits(rng, 1, 50).mean(),
        "fast": lambda rng: waits(rng, service, 50).mean(),
    }
    return reroll.replicate(clerks, days, rng)


@result
def global_draws(rng):
    def draw(rng):
        return [random.random(), np.random.random()]

    return reroll.replicate(draw, 2, rng)


@result
def saving(runs):
    return reroll.difference(runs["usual"], runs["fast"], paired=True)


@result
def share(runs):
    return reroll.ratio(runs["fast"], runs["usual"], level=0.9)


@result
def spread(rng, runs):
    return reroll.bootstrap(runs["usual"], np.std, rng)


@result
def needed(saving):
    return reroll.runs_needed(saving, 0.01)


@result
def steady(rng):
    series = waits(rng, 1, 5000)
    return reroll.batch_means(series, reroll.warmup_length(series), exact=1)


@result
def effects(runs):
    return reroll.sensitivity({"usual": runs["usual"]}, runs["fast"])


@figure(height=1.2)
def compared(ax, saving, steady):
    plots.intervals(ax, {"Saving": saving, "Wait": steady})
