"""Random streams. What a seed and a name give is part of reroll's stored format."""

import hashlib
import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.random import PCG64, Generator, SeedSequence


def stream(seed: int, name: str) -> Generator:
    """The generator that belongs to one name under one seed."""
    return Generator(PCG64(_sequence(seed, name)))


def seed_globals(seed: int, name: str) -> int:
    """Seed `random` and `numpy.random`, so that a beginner's loop repeats too.

    Returns a third number, to seed another language with.
    """
    words = _sequence(seed, name).spawn(1)[0].generate_state(9)
    random.seed(int.from_bytes(words[:4].astype("<u4").tobytes(), "little"))
    np.random.seed(words[4:8])
    return int(words[8] >> 1)


@contextmanager
def globals_restored() -> Iterator[None]:
    python, numpy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


def position(rng: Generator) -> object:
    """What a draw or a spawn would change."""
    bits = rng.bit_generator
    return pickle.dumps(bits.state), getattr(bits.seed_seq, "n_children_spawned", 0)


def _sequence(seed: int, name: str) -> SeedSequence:
    words = np.frombuffer(hashlib.sha256(name.encode()).digest(), "<u4")
    return SeedSequence(seed, spawn_key=tuple(map(int, words)))
