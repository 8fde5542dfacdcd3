"""A student's seed and params. What these give is part of reroll's stored format."""

import hashlib
from dataclasses import replace

from reroll.source.config.scalars import as_yaml
from reroll.source.job import Job, Request

SEEDS = 2**31  # any library takes such a seed, and a spreadsheet shows all of its digits


def _draw(seed: int, purpose: str, choices: int) -> int:
    hashed = hashlib.sha256(f"{seed}\n{purpose}".encode()).digest()
    return int.from_bytes(hashed) % choices


def student_seed(class_seed: int, student_id: str) -> int:
    return _draw(class_seed, f"student {student_id}", SEEDS)


def variant_request(job: Job, seed: int) -> Request:
    """The job's request with a seed, and the variants that it draws. -P pins a param."""
    params = {}
    for name, values in job.config.variants.items():
        index = _draw(seed, f"variant {name}", len(values))
        params[name] = as_yaml(values[index])
    params.update(job.request.params)
    return replace(job.request, seed=seed, params=params)
