"""The chance that a hand of cards makes a given total."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import cycle
from math import comb, sqrt
from statistics import stdev
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveInt

from reroll import Estimate, figure, proportion, result, trials

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Deck = dict[PositiveInt, NonNegativeInt]  # card value: how many
Ace = Literal[1, 11, "either"]
Sizes = Annotated[list[PositiveInt], Field(min_length=1)]
Array = NDArray[Any]

RULES: list[Ace] = [1, 11, "either"]
RULE_ATTEMPTS = 100_000  # hands dealt under each rule, to compare them
LADDER = [25, 100, 400, 1600, 6400]  # sizes of run, to trace the spread
LADDER_RUNS = 100  # runs of each of those sizes


@dataclass(frozen=True)
class Game:
    """Draw `cards` cards from `deck`, hoping for a total of `target`."""

    deck: Deck
    ace: Ace
    cards: int
    target: int

    @property
    def size(self) -> int:
        return sum(self.deck.values())

    @property
    def hands(self) -> int:
        return comb(self.size, self.cards)

    def pack(self) -> Array:
        """The value of every card. An ace that may be either is 1 here."""
        values = list(self.deck)
        if self.ace == 11:
            values = [11 if value == 1 else value for value in values]
        # Small integers are quick, but they must hold the largest total.
        integer_type = np.min_scalar_type(self.cards * max(values))
        return np.array(values, integer_type).repeat(list(self.deck.values()))

    def deal(self, rng: Generator, n: int) -> list[Array]:
        """The first cards of n hands, then their second cards, and so on."""
        indices = []
        for drawn in range(self.cards):
            cards_left = self.size - drawn
            indices.append(rng.integers(cards_left, size=n, dtype=np.uint16))

        # No card is drawn twice: a later index steps over an earlier one.
        for earlier in reversed(range(self.cards)):
            for later in range(earlier + 1, self.cards):
                steps_over = indices[later] >= indices[earlier]
                indices[later] += steps_over  # True adds 1, False adds 0

        pack = self.pack()
        return [pack.take(index) for index in indices]

    def attempt(self, rng: Generator, n: int) -> Array:
        """Deal n hands, and say of each whether it makes the target."""
        hand = self.deal(rng, n)
        total = np.zeros_like(hand[0])
        for card in hand:
            total += card
        success: Array = total == self.target

        if self.ace == "either":  # an ace raised from 1 to 11 adds 10
            aces = np.sum([card == 1 for card in hand], axis=0)
            for raised in range(1, self.cards + 1):
                makes_target = total == self.target - 10 * raised
                success |= makes_target & (aces >= raised)
        return success

    def ace_totals(self, aces: int) -> list[int]:
        """The totals that this many aces can make."""
        if self.ace == "either":
            return [aces + 10 * raised for raised in range(aces + 1)]
        return [aces * self.ace]

    def hands_without_aces(self) -> Counter[tuple[int, int]]:
        """ways[held, total]: how many sets of `held` cards have that total."""
        ways = Counter({(0, 0): 1})  # the empty hand
        for value, copies in self.deck.items():
            if value == 1:
                continue
            ways_so_far = ways.copy()
            for (held, total), count in ways_so_far.items():
                for more in range(1, self.cards - held + 1):
                    choices = comb(copies, more)
                    ways[held + more, total + more * value] += count * choices
        return ways

    def winning_hands(self) -> int:
        """The exact check: count the hands that make the target."""
        ways = self.hands_without_aces()
        wins = 0
        for aces in range(self.cards + 1):
            choices = comb(self.deck.get(1, 0), aces)
            for ace_total in self.ace_totals(aces):
                other_cards = self.cards - aces
                wins += choices * ways[other_cards, self.target - ace_total]
        return wins

    def chance(self) -> Fraction:
        return Fraction(self.winning_hands(), self.hands)


def standard_error(n: int, probability: Fraction) -> float:
    return sqrt(probability * (1 - probability) / n)


@result
def game(
    deck: Deck, ace: Ace, cards: PositiveInt, target: PositiveInt
) -> Game:
    game = Game(deck, ace, cards, target)
    if cards > game.size:
        raise ValueError(f"cannot draw {cards} from a deck of {game.size}")
    if game.size > 2**16:
        raise ValueError("the deck may hold at most 65,536 cards")
    return game


@result
def probability(game: Game) -> Fraction:
    return game.chance()


# The experiment: n attempts, s successes and their share, for every run


@result
def tallies(
    rng: Generator, game: Game, attempts: Sizes, repeats: PositiveInt
) -> list[Any]:
    """Each run deals n hands, and counts those that make the target."""
    counts = []
    for n in attempts:
        for _ in range(repeats):
            counts.append(trials(game.attempt, n, rng))
    return counts


@result
def runs(tallies: list[Any], probability: Fraction) -> list[Estimate]:
    return [proportion(tally, probability) for tally in tallies]


@result
def pooled(tallies: list[Any], probability: Fraction) -> Estimate:
    """All the runs, taken as one."""
    total = tallies[0]
    for tally in tallies[1:]:
        total += tally
    return proportion(total, probability)


# Precision, and the value of an ace


@result
def spreads(runs: list[Estimate]) -> dict[int, float | None]:
    """The standard deviation of the runs of each size, smallest first."""
    spread: dict[int, float | None] = {}
    for n in sorted({run.n for run in runs}):
        shares = [float(run) for run in runs if run.n == n]
        spread[n] = stdev(shares) if len(shares) > 1 else None
    return spread


@result
def ladder(rng: Generator, game: Game) -> list[float]:
    """The same, for many more runs, at each size in LADDER."""
    spread = []
    for n in LADDER:
        successes = game.attempt(rng, LADDER_RUNS * n)
        one_run_per_row = successes.reshape(LADDER_RUNS, n)
        shares = one_run_per_row.mean(axis=1)
        spread.append(stdev(shares.tolist()))
    return spread


@result
def by_rule(rng: Generator, game: Game) -> list[Estimate]:
    """The game again, under each way to count an ace."""
    estimates = []
    for rule in RULES:
        variant = replace(game, ace=rule)
        tally = trials(variant.attempt, RULE_ATTEMPTS, rng)
        estimates.append(proportion(tally, variant.chance()))
    return estimates


# Figures


@figure(height=2.4)
def runs_plot(ax: Axes, runs: list[Estimate], probability: Fraction) -> None:
    markers = cycle("osD^v")
    for n in sorted({run.n for run in runs}):
        numbers = [i + 1 for i, run in enumerate(runs) if run.n == n]
        group = [run for run in runs if run.n == n]
        p = 100 * np.array([run.value for run in group])
        low = 100 * np.array([run.low for run in group])
        high = 100 * np.array([run.high for run in group])
        bars = [p - low, high - p]
        ax.errorbar(numbers, p, bars, fmt=next(markers), label=f"$n$ = {n:,}")
    ax.axhline(100 * float(probability), c="k", ls="--", label="Exact")
    ax.set(xlabel="Run", ylabel="Estimate $p$ (%)")
    ax.locator_params(axis="x", integer=True, min_n_ticks=1, nbins=12)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)


@figure(height=2.4)
def ladder_plot(ax: Axes, ladder: list[float], probability: Fraction) -> None:
    theory = [100 * standard_error(n, probability) for n in LADDER]
    ax.loglog(LADDER, theory, "k--", label="Standard error, in theory")
    ax.loglog(LADDER, 100 * np.array(ladder), "o", label="Observed spread")
    ax.set_xticks(LADDER, [f"{n:,}" for n in LADDER])
    ax.set_yticks(theory, [f"{error:#.3g}" for error in theory])
    ax.minorticks_off()
    ax.set(xlabel="Attempts in a run, $n$", ylabel="Spread of $p$ (points)")
    ax.legend()
