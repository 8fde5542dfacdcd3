"""The names that a job's code and templates use, found by reading their text."""

import re

from reroll.source.job import Job
from reroll.text.decoding import decode


def used_names(job: Job) -> set[str]:
    """Every name that the code or the templates could be using."""
    texts = [decode(job.files[name], name) for name in job.modules]
    return set(re.findall(r"\w+", " ".join([*texts, _tags(job)])))


def may_give(job: Job, figure: str, argument: str) -> bool:
    """Whether a template calls the figure, or gives this argument to what may be the figure."""
    return bool(re.search(rf"\b{figure}\s*\(|[(,]\s*{argument}\s*=(?!=)", _tags(job)))


def _tags(job: Job) -> str:
    texts: list[str] = []
    for template in job.document.templates.values():
        texts += [piece.text for piece in template.pieces if piece.kind != "prose"]
    return " ".join(texts)


def unused_params(job: Job) -> list[str]:
    # Other tools allow params that nothing uses, and so do their documents here.
    if job.dialect.forgives_faults:
        return []
    return sorted(job.config.params.keys() - used_names(job) - _names_in_layout(job))


def _names_in_layout(job: Job) -> set[str]:
    if not job.config.layout:
        return set()
    name = job.locate(job.config.layout)
    tags = re.findall(r"(?s)\{[{%].*?[%}]\}", decode(job.files[name], name))
    return set(re.findall(r"\w+", " ".join(tags)))
