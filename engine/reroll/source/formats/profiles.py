"""Check the profiles that a call asks for."""

import re

from reroll.errors import Fault, Place, UsageError, shorten
from reroll.source.job import PROFILE, Request
from reroll.source.sources import Sources


def check_profiles(request: Request) -> None:
    for name in request.profiles:
        if not re.fullmatch(PROFILE, name):
            hint = "use letters, digits and hyphens"
            raise UsageError(f"`{shorten(name)}` cannot name a profile", hint=hint)


def unknown_profiles(sources: Sources, source: str, request: Request) -> list[Fault]:
    """A slip in `--profile student` would print what that profile hides."""
    faults = []
    for profile in request.profiles:
        word = re.escape(profile)
        condition = re.compile(rf"""-profile ?= ?["']?{word}(?![\w.-])""".encode())
        has_file = any(f"_quarto-{profile}.y" in name for name in sources.files)
        if not has_file and not any(map(condition.search, sources.files.values())):
            hint = f'no block has `when-profile="{profile}"`, and there is no _quarto-{profile}.yml'
            faults.append(Fault(f"the profile `{profile}` changes nothing", Place(source), hint))
    return faults
