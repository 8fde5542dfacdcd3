"""A queue with one server, by Lindley's recursion in plain Python, which is slow."""

import numpy as np

from reroll import figure, mean, result


@result
def daily_waits(rng, days, customers):
    means = []
    for _ in range(days):
        changes = rng.exponential(1, customers) - rng.exponential(1 / 0.9, customers)
        waiting = total = 0.0
        for change in changes.tolist():
            waiting = max(0.0, waiting + change)
            total += waiting
        means.append(total / customers)
    return np.array(means)


@result
def wait(daily_waits):
    return mean(daily_waits)


@figure
def histogram(ax, daily_waits):
    ax.hist(daily_waits, bins=30)
    ax.set(xlabel="Mean wait (minutes)", ylabel="Days")
