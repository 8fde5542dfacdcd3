"""What an author hid: Quarto's conditional content, `.hidden`, and HTML's own ways."""

import re
from collections.abc import Collection, Mapping

from reroll.source.config.scalars import resolve
from reroll.source.formats.metadata import format_name, look_up
from reroll.source.job import Job
from reroll.text.attributes import parse_braces

_CONDITION = re.compile(r"(?:data-)?((?:when|unless)-(?:format|profile|meta))")
_UNSEEN = re.compile(r"(?i)(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)\b")


def typed_in(braces: str) -> dict[str, str]:
    """The conditions among some attributes. One that is repeated has a line for each value."""
    found: dict[str, list[str]] = {}
    for key, value in parse_braces(braces).pairs:
        if condition := _CONDITION.fullmatch(key):
            found.setdefault(condition[1], []).append(value)
    return {name: "\n".join(values) for name, values in found.items()}


def is_hidden(job: Job, classes: Collection[str], values: Mapping[str, str]) -> bool:
    if _is_always_hidden(classes, values):
        return True
    if "content-visible" in classes:
        return not _all_hold(job, values)
    if "content-hidden" in classes:
        return _all_hold(job, values)
    return False


def _is_always_hidden(classes: Collection[str], values: Mapping[str, str]) -> bool:
    if "hidden" in classes or "d-none" in classes or "hidden" in values:
        return True
    return is_unseen(values.get("style", ""))


def is_unseen(style: str) -> bool:
    """Whether CSS declarations hide what they apply to."""
    return bool(_UNSEEN.search(style))


def _all_hold(job: Job, values: Mapping[str, str]) -> bool:
    for subject in ("format", "profile", "meta"):
        when = values.get(f"when-{subject}")
        if when is not None and not _any_holds(job, subject, when):
            return False
        unless = values.get(f"unless-{subject}")
        if unless is not None and _any_holds(job, subject, unless):
            return False
    return True


def _any_holds(job: Job, subject: str, typed: str) -> bool:
    names = re.split("[\n,]", typed)
    if subject == "profile":
        return any(name in job.profiles for name in names)
    if subject == "meta":
        return any(resolve(look_up(job.metadata, name)) is True for name in names)
    if job.request.to == "docx":
        return "docx" in names
    if format_name(job.metadata).endswith("typst"):
        return "typst" in names
    return "pdf" in names or "latex" in names  # our web page stands for the PDF too
