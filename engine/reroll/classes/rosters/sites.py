"""The course site that a sheet came from, and how each site titles a column of marks."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from reroll.classes.rosters.titles import is_canvas

Site = Literal["canvas", "moodle", "moodle worksheet", "blackboard", "brightspace"]

# `dice (48213)`
_CANVAS = re.compile(r"(?P<name>.+) \(\d+\)")
# `Assignment: dice (Real)`
_MOODLE = re.compile(r"(?:[^:]+: )?(?P<name>.+) \((?P<kind>Real|Percentage|Letter|Feedback)\)")
# `dice [Total Pts: 10 Score] |534283`
_BLACKBOARD = re.compile(
    r"(?P<name>.+) \[Total Pts: (?:up to )?(?P<worth>[\d.,]+) ?(?P<kind>[^\]]*)\] ?(?:\|\d+)?"
)
# `dice Points Grade <Numeric MaxPoints:10>`
_BRIGHTSPACE = re.compile(
    r"(?P<name>.+) (?P<kind>Points Grade|Weighted Grade|Scheme Symbol)"
    r"(?: <(?:[^<>]*?MaxPoints:(?P<worth>[\d.,]+))?[^<>]*>)?"
)
_POINTS = ("", "Real", "Score", "Points Grade")


class GradeItem(NamedTuple):
    """What a site's title says of its column."""

    name: str
    holds: Literal["points", "comments", "other"]  # such as percentages or letters
    worth: str


def site_of(keys: Collection[str]) -> Site | None:
    """`keys` are those of the header's titles."""
    titles = set(keys)
    if is_canvas(titles):
        return "canvas"
    if {"identifier", "grade", "lastmodifiedgrade"} <= titles:
        return "moodle worksheet"
    if "orgdefinedid" in titles or {"username", "endoflineindicator"} <= titles:
        return "brightspace"
    if {"idnumber", "emailaddress"} <= titles:
        return "moodle"
    if {"lastdownloadedfromthiscourse", "emailaddress"} <= titles:
        return "moodle"
    if {"lastname", "firstname", "username"} <= titles:
        return "blackboard"
    return None


def grade_item(title: str, site: Site | None) -> GradeItem | None:
    """None for a title that is not in a site's form."""
    patterns = [_MOODLE, _BLACKBOARD, _BRIGHTSPACE]
    if site == "canvas":  # elsewhere, a number in brackets may be the points
        patterns = [_CANVAS]
    for pattern in patterns:
        match = pattern.fullmatch(title[:400])
        if not match:
            continue
        parts = match.groupdict(default="")
        kind = parts.get("kind", "")
        worth = parts.get("worth", "")
        if kind in _POINTS:
            return GradeItem(parts["name"], "points", worth)
        if kind == "Feedback":
            return GradeItem(parts["name"], "comments", worth)
        return GradeItem(parts["name"], "other", worth)
    return None
