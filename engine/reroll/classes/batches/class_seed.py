"""Refuse a class seed that a student could find from their own seed and ID, by trying each."""

import secrets

from reroll.errors import ReportError, faults_under
from reroll.source.job import Job

_FEWEST_DIGITS = 18  # a graphics card tries about 10**15 seeds in a day
_FEWEST_UNPATTERNED = 12


def random_class_seed() -> int:
    return 10**35 + secrets.randbelow(9 * 10**35)


def is_guessable(seed: int) -> bool:
    """Whether it is short, or long only by a pattern such as 1000…, 1234… or 20262026…"""
    digits = str(seed)
    unpatterned = 2
    for end in range(3, len(digits) + 1):
        triple = digits[end - 3 : end]
        first, second, third = map(int, triple)
        is_a_run = (second - first) % 10 == (third - second) % 10
        if not is_a_run and triple not in digits[: end - 1]:
            unpatterned += 1
    is_power_of_two = seed.bit_count() == 1 or (seed + 1).bit_count() == 1
    return len(digits) < _FEWEST_DIGITS or unpatterned < _FEWEST_UNPATTERNED or is_power_of_two


def refuse_guessable_seed(job: Job) -> None:
    """Called for a class's handouts and starters, unless `--seed` gave the seed."""
    if not is_guessable(job.seed):
        return
    message = f"students could guess the class seed, {job.seed}, and work out everyone's numbers"
    detail = f"for a new class, set the seed with this line:\n  seed: {random_class_seed()}"
    hint = f"if this class has its numbers already, keep them with --seed {job.seed}"
    is_a_param = ("seed",) not in job.places and ("params", "seed") in job.places
    place = job.place("params", "seed") if is_a_param else job.place("seed")
    with faults_under(job.root):
        raise ReportError(message, place, hint, detail)
