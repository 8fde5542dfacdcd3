"""What each audience may learn of the class seed, from which every student's numbers follow.

The author's copy names it. A handout for the whole class names no seed at all. One student's copy
names that student's seed, which also replaces the class seed in its sources.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from reroll import limits
from reroll.errors import Place, ReportError
from reroll.source.job import Job
from reroll.source.seed_settings import SeedNotReplaceable, files_with_seed
from reroll.text.decoding import decode

# What may stand between two digits: a separator, as typed, typeset or escaped, or a line break.
_BETWEEN = r"(?:[\s,_'’]|\{,\}|\\[,; n]){0,12}"


def without_class_seed(job: Job, reload: Callable[[Mapping[str, bytes]], Job]) -> Job:
    """Remove the class seed if this audience may not see it. `reload` loads edited files."""
    if job.withholds_seed:
        return _for_everyone(job)
    if job.request.audience == "student":
        return _for_one_student(job, reload)
    return job


def _for_everyone(job: Job) -> Job:
    """Hide the class seed, but still run with it, so that the handout agrees with the key."""
    try:
        hashed_as = files_with_seed(job, 0)
    except SeedNotReplaceable:
        hashed_as = dict.fromkeys(job.option_files, b"")
    params = {name: text for name, text in job.request.params.items() if name != "seed"}
    overrides = {name: text for name, text in job.request.overrides.items() if name != "seed"}
    request = replace(job.request, params=params, overrides=overrides)
    return replace(job, request=request, hashed_as=hashed_as, private_seeds=(job.config.seed,))


def _for_one_student(job: Job, reload: Callable[[Mapping[str, bytes]], Job]) -> Job:
    private = () if job.request.is_published or job.seed == job.config.seed else (job.config.seed,)
    try:
        own = _reloaded(job, reload)
    except SeedNotReplaceable:
        if private and job.attaches_sources:
            raise
        hashed_as = {} if job.attaches_sources else dict.fromkeys(job.option_files, b"")
        return replace(job, hashed_as=hashed_as, private_seeds=private)
    config = replace(own.config, seed=job.config.seed)  # which decides the output's name
    return replace(own, config=config, seed=job.seed, request=job.request, private_seeds=private)


def _reloaded(job: Job, reload: Callable[[Mapping[str, bytes]], Job]) -> Job:
    """Read again, so that no listing or shortcode shows the old seed, and to check the edit."""
    files = {**job.files, **files_with_seed(job, job.seed)}
    if files == job.files:
        return job
    try:
        own = reload(files)
    except ReportError:
        raise SeedNotReplaceable(job.place("seed")) from None
    if repr(own.params) != repr(job.params):
        raise SeedNotReplaceable(job.place("seed"))
    return own


def check_text(seeds: Iterable[int], text: str, holder: str, place: Place) -> None:
    """Refuse text that holds one of these seeds. A short one could as well be any other number."""
    for seed in seeds:
        if len(str(seed)) < limits.PRIVATE_SEED_DIGITS:
            continue
        if re.search(_BETWEEN.join(str(seed)), text) or _holds_in_hex(text, seed):
            hint = "keep it under `seed:` alone, and out of comments, code and saved outputs"
            raise ReportError(f"{holder} would give students the seed of the class", place, hint)


def _holds_in_hex(text: str, seed: int) -> bool:
    return f"0x{seed:x}" in text.lower().replace("_", "")


def check_files(seeds: Iterable[int], files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        text = data.decode(errors="replace")
        with suppress(ReportError):  # it is not text
            text = decode(data, name)
        check_text(seeds, text, "this file", Place(name))
