"""What the options that several commands share ask for."""

from argparse import Namespace
from pathlib import Path

from reroll.cache import usual_folder
from reroll.errors import UsageError
from reroll.source.job import Request
from reroll.system.processes.pool import Pool


def request(arguments: Namespace) -> Request:
    given = vars(arguments)
    return Request(
        seed=given.get("seed"),
        params=_once("-P", given["param"]),
        overrides=_once("--set", given.get("set", [])),
        edition=given.get("edition", "report"),
        draft=given.get("draft", False),
        evaluate=not given.get("no_eval"),
        profiles=tuple(dict.fromkeys(given.get("profile", []))),
        stored_outputs=given.get("stored_outputs", False),
    )


def _once(flag: str, settings: list[tuple[str, str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in settings:
        if name in found and found[name] != value:
            raise UsageError(f"{flag} {name} is given twice", hint="keep one")
        found[name] = value
    return found


def cache(arguments: Namespace) -> Path | None:
    return None if arguments.no_cache else usual_folder()


def pool(arguments: Namespace) -> Pool:
    return Pool(arguments.jobs, vars(arguments).get("scheduler"))
