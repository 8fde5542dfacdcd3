"""The Cookie Game: roll n times for growth, then m times for decay."""

from fractions import Fraction
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, PositiveInt
from pydantic.dataclasses import dataclass

from reroll import Estimate, figure, mean, proportion, result, trials

Amount = Annotated[Fraction, Field(gt=0, le=1000)]
Growth = Annotated[Fraction, Field(ge=Fraction(1, 100), le=10)]
Decay = Annotated[Fraction, Field(ge=Fraction(1, 100), le=1)]
Plan = tuple[int, int]  # n and m

SAFE = Fraction(5, 6)  # the chance that a roll is not the losing face
OWN_PLANS = [(5, 3), (5, 1), (4, 4)]
WIZARD_PLANS = [(5, 3), (5, 1), (1, 1), (2, 1), (4, 4), (6, 3), (6, 4), (6, 5)]
GROWTH_ROLLS = range(1, 11)  # the values of n that the heat map shows
DECAY_ROLLS = range(8)  # and those of m; the best m is always among them


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Game:
    """G = scale (1 + r)^n - offset, and D = penalty n (1 - d)^m."""

    scale: Amount
    growth_rate: Growth
    offset: Annotated[Fraction, Field(ge=0)]
    penalty: Amount
    decay_rate: Decay

    def __post_init__(self) -> None:
        if self.offset > self.scale:
            raise ValueError("a game's offset may not exceed its scale")

    def growth(self, n: int) -> Fraction:
        return self.scale * (1 + self.growth_rate) ** n - self.offset

    def decay(self, n: int, m: int) -> Fraction:
        return self.penalty * n * (1 - self.decay_rate) ** m

    def cookies(self, n: int, m: int) -> Fraction:
        """What the player takes if no roll loses."""
        return self.growth(n) - self.decay(n, m)

    def outcomes(self, n: int, m: int) -> list[tuple[Fraction, Fraction]]:
        """The three ends of a game, as (cookies, chance)."""
        return [
            (Fraction(0), 1 - SAFE**n),
            (self.cookies(n, 0), SAFE**n * (1 - SAFE**m)),
            (self.cookies(n, m), SAFE ** (n + m)),
        ]

    def expected(self, n: int, m: int) -> Fraction:
        ends = self.outcomes(n, m)
        return Fraction(sum(cookies * chance for cookies, chance in ends))

    def best_m(self) -> int:
        """The same for every n, so we may find it at n = 1."""
        return max(DECAY_ROLLS, key=lambda m: self.expected(1, m))

    def best_plan(self) -> Plan | None:
        """The plan of highest mean; None if a longer one is always better."""
        ratio = (1 + self.growth_rate) * SAFE
        if ratio >= 1:
            return None
        m = self.best_m()
        n = best_n = 1
        # No mean from n rolls on can pass scale * ratio^n, which only falls.
        while self.scale * ratio**n > self.expected(best_n, m):
            n += 1
            if self.expected(n, m) > self.expected(best_n, m):
                best_n = n
        return best_n, m

    def first_profit(self) -> int:
        """The fewest growth rolls that can give a positive mean."""
        m = self.best_m()
        n = 1
        while self.expected(n, m) <= 0:
            n += 1
        return n

    def shortest_win(self) -> int:
        """The fewest rolls in all that can leave the player ahead."""
        rolls = self.first_profit() + self.best_m()  # surely enough
        for n in range(1, rolls):
            while n < rolls and self.cookies(n, rolls - n - 1) > 0:
                rolls -= 1  # one decay roll fewer still wins
        return rolls

    def play(self, rng: Generator, games: int, n: int, m: int) -> NDArray[Any]:
        """The cookies from each of many games, played out with a die."""
        losing_face = rng.integers(1, 7, games, np.uint8)
        grew = np.full(games, True)
        for _ in range(n):
            grew &= rng.integers(1, 7, games, np.uint8) != losing_face
        decay = np.full(games, float(self.decay(n, m)))
        for _ in range(m):
            lost = rng.integers(1, 7, games, np.uint8) == losing_face
            decay[lost] = float(self.decay(n, 0))  # the largest deduction
        return np.where(grew, float(self.growth(n)) - decay, 0)


class Trial(NamedTuple):
    n: int
    m: int
    cookies: Fraction  # if no roll loses
    average: Estimate


def try_out(rng: Generator, game: Game, plan: Plan, plays: int) -> Trial:
    """Play one plan many times, and set its average beside the exact mean."""
    n, m = plan
    tally = trials(partial(game.play, n=n, m=m), plays, rng)
    return Trial(n, m, game.cookies(n, m), mean(tally, game.expected(n, m)))


def best_of(game: Game) -> Plan:
    plan = game.best_plan()
    if plan is None:
        raise ValueError("our own games need a growth_rate below 0.2")
    return plan


def share_in_range(rng: Generator, game: Game, plays: int) -> Estimate:
    """How often the game, best played, pays 1 to 2 cookies."""
    n, m = best_of(game)

    def in_range(rng: Generator, games: int) -> NDArray[Any]:
        cookies = game.play(rng, games, n, m).round(9)  # 1 is not 0.999...
        return (cookies >= 1) & (cookies <= 2)

    exact = sum(p for cookies, p in game.outcomes(n, m) if 1 <= cookies <= 2)
    return proportion(trials(in_range, plays, rng), Fraction(exact))


@result
def own_trials(rng: Generator, own: Game, plays: PositiveInt) -> list[Trial]:
    return [try_out(rng, own, plan, plays) for plan in OWN_PLANS]


@result
def own_best(rng: Generator, own: Game, plays: int) -> Trial:
    return try_out(rng, own, best_of(own), plays)


@result
def loaded_best(rng: Generator, loaded: Game, plays: int) -> Trial:
    return try_out(rng, loaded, best_of(loaded), plays)


@result
def one_or_two(
    rng: Generator, own: Game, loaded: Game, plays: int
) -> list[Estimate]:
    return [share_in_range(rng, game, plays) for game in [own, loaded]]


@result
def wizard(growth_rate: Growth, decay_rate: Decay) -> Game:
    """The Wizard's own: G = (1 + r)^n - 1, and D = (1 + r) n (1 - d)^m."""
    one = Fraction(1)
    return Game(one, growth_rate, one, 1 + growth_rate, decay_rate)


@result
def wizard_trials(rng: Generator, wizard: Game, plays: int) -> list[Trial]:
    return [try_out(rng, wizard, plan, plays) for plan in WIZARD_PLANS]


@result
def wizard_curve(rng: Generator, wizard: Game, plays: int) -> list[Trial]:
    m = wizard.best_m()
    return [try_out(rng, wizard, (n, m), plays) for n in GROWTH_ROLLS]


@figure(height=2.0)
def own_plot(ax: Axes, own: Game, own_best: Trial) -> None:
    rolls = range(1, 2 * own_best.n + 8)
    for m, line in [(0, "k--"), (own_best.m, "k-")]:
        means = [float(own.expected(n, m)) for n in rolls]
        ax.plot(rolls, means, line, label=f"$M$ = {m}")
    peak = float(own.expected(own_best.n, own_best.m))
    ax.plot(own_best.n, peak, "o", ms=6, label="Best plan")
    ax.set(xlabel="Growth rolls, $N$", ylabel="Mean cookies, E[$C$]")
    ax.locator_params(axis="x", integer=True)
    ax.legend()


@figure(height=2.6)
def heat_map(ax: Axes, wizard: Game) -> None:
    means = []
    for m in DECAY_ROLLS:
        means.append([float(wizard.expected(n, m)) for n in GROWTH_ROLLS])
    mesh = ax.pcolormesh(GROWTH_ROLLS, DECAY_ROLLS, means, cmap="Blues")
    dark = np.min(means) + 0.65 * np.ptp(means)
    for m in DECAY_ROLLS:
        for n, value in zip(GROWTH_ROLLS, means[m], strict=True):
            text = f"{value:z.2f}" if abs(value) < 100 else f"{value:.3g}"
            label = ax.text(n, m, text.replace("-", "−"), size=8, va="center")
            label.set(color="white" if value > dark else "black", ha="center")
            label.set(weight="bold" if m == wizard.best_m() else "normal")
    ax.set(xlabel="Growth rolls, $N$", xticks=GROWTH_ROLLS)
    ax.set(ylabel="Decay rolls, $M$", yticks=DECAY_ROLLS)
    ax.figure.colorbar(mesh, label="Mean cookies, E[$C$]", pad=0.02)
