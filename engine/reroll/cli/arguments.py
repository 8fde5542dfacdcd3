"""The commands and their options."""

import re
import secrets
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from reroll import limits
from reroll.cli import console
from reroll.source.config.scalars import meaning

COMMANDS = {
    "build": "build a report",
    "run": "compute the results, with no report",
    "new": "start an assignment",
    "watch": "rebuild whenever a source is saved",
    "preview": "show a report in the browser, updated at each save",
    "sweep": "check a report under many seeds",
    "verify": "show and check the record in a PDF",
    "diff": "say what changed between two reports",
    "batch": "build a report for each seed or student",
    "grade": "check what students hand in, and return their marks",
}


_SEED = r"0|[1-9](?:_?\d){,37}"
_SEED_RANGE = re.compile(rf" *(?P<first>{_SEED}) *(?:(?:[-–:]|\.\.) *(?P<last>{_SEED}))? *")


def _seed(text: str) -> int:
    if text.lower() == "random":
        seed = secrets.randbelow(10**9)
        console.say(f"seed: {seed}")
        return seed
    number = int(text) if text.isdecimal() and len(text) < 40 else meaning(text)
    if type(number) is not int or not 0 <= number < 2**128:
        raise ArgumentTypeError(f"`{text}` is not a whole number from 0 up, or `random`")
    return number


def _class_seed(text: str) -> int:
    if text.lower() != "random":
        return _seed(text)
    from reroll.classes import random_class_seed

    seed = random_class_seed()
    console.say(f"seed: {seed}")
    return seed


def _seeds(text: str) -> list[int]:
    complaint = f"`{text}` is not a list of seeds such as 1-20 or 3,7,10-12"
    ranges = []
    count = 0
    for part in text.split(","):
        ends = _SEED_RANGE.fullmatch(part)
        if not ends:
            raise ArgumentTypeError(complaint)
        first = int(ends["first"])
        last = int(ends["last"] or ends["first"])
        if first > last:
            raise ArgumentTypeError(complaint)
        ranges.append(range(first, last + 1))
        count += last - first + 1
    if count > limits.REPORTS:
        raise ArgumentTypeError(f"over the limit of {limits.REPORTS:,} seeds")
    seeds: set[int] = set()
    for each in ranges:
        seeds.update(each)
    return sorted(seeds)


def _setting(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"\s*([\w-]+)\s*[=:](.*)", text, re.DOTALL)
    if not match:
        raise ArgumentTypeError(f"`{text}` is not name=value")
    return match[1], match[2].strip()


def _profiles(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _seconds(text: str) -> float:
    seconds = meaning(text)
    if type(seconds) not in (int, float) or not 0 < seconds < 1e7:
        raise ArgumentTypeError(f"`{text}` is not a number of seconds")
    return float(seconds)


def _jobs(text: str) -> int:
    if not re.fullmatch(r"[1-9]\d{,2}", text):
        raise ArgumentTypeError(f"`{text}` is not a number from 1 to 999")
    return int(text)


def _port(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,5}", text) or int(text) > 65535:
        raise ArgumentTypeError(f"`{text}` is not a port from 0 to 65535")
    return int(text)


def _picture(text: str) -> Path:
    if not text.lower().endswith((".png", ".svg", ".pdf")):
        raise ArgumentTypeError(f"`{text}` does not end in .png, .svg or .pdf")
    return Path(text)


class _Option(NamedTuple):
    commands: list[str]  # that take it
    names: tuple[str, ...]
    settings: dict[str, Any]  # for argparse


def _option(commands: str, *names: str, **settings: Any) -> _Option:
    return _Option(commands.split(), names, settings)


_FLAG = {"action": "store_true"}
_MANY = {"action": "append", "default": []}
# fmt: off
OPTIONS = (
    _option("build run watch preview sweep batch grade", "source", metavar="SOURCE",
            help="a config or document, or NAME for configs/NAME.yaml"),
    _option("grade", "submissions", metavar="SUBMISSION", nargs="+",
            help="a PDF, a folder, or a course site's zip"),
    _option("grade", "--roster", metavar="FILE", type=Path, required=True, help="the students"),
    _option("grade", "--marks", metavar="FILE", type=Path, **_MANY,
            help="return each PDF behind these marks, and write a gradebook; may be repeated"),
    _option("grade", "--column", metavar="NAME", help="the roster's column for the totals"),
    _option("new", "name", metavar="NAME"),
    _option("verify", "pdfs", metavar="PDF", nargs="+", type=Path),
    _option("diff", "old", metavar="OLD", type=Path, help="the earlier PDF"),
    _option("diff", "new", metavar="NEW", type=Path, help="the later PDF"),
    _option("diff", "-o", "--output", metavar="FILE", type=Path,
            help="also write the changes as a PDF, for a reviewer"),
    _option("build run watch preview grade", "--seed", metavar="N|random", type=_seed,
            help="use another seed"),
    _option("batch", "--seed", metavar="N|random", type=_class_seed, help="use this class seed"),
    _option("sweep", "--seeds", metavar="1-1000", type=_seeds, default="1-1000",
            help="the seeds to try"),
    _option("batch", "--seeds", metavar="1-20", type=_seeds, help="a report for each seed"),
    _option("batch", "--roster", metavar="FILE", type=Path, help="a report for each student"),
    _option("batch grade", "--id-column", metavar="NAME", help="the roster's column of IDs"),
    _option("batch grade", "--name-column", metavar="NAME", **_MANY,
            help="the roster's column of names; repeat it for first and last"),
    _option("batch", "--marks", metavar="FILE", type=Path, **_MANY,
            help="fill in the score tables; may be repeated"),
    _option("batch", "--attach", **_FLAG, help="attach the sources to students' PDFs"),
    _option("build run watch preview sweep batch grade", "-P", "--param", metavar="NAME=VALUE",
            type=_setting, **_MANY, help="change a param; the value is YAML"),
    _option("build watch preview batch", "--set", metavar="KEY=VALUE", type=_setting, **_MANY,
            help="change a key of the config"),
    _option("build watch", "-o", "--output", metavar="PATH", help="the file or folder/ to write"),
    _option("batch grade", "-o", "--output", metavar="DIR", type=Path, help="the folder to write"),
    _option("build watch", "--to", choices=("pdf", "html", "docx"), help="what to write"),
    _option("build watch preview", "--edition", choices=("report", "handout"),
            default="report", help="a handout has the questions and no answers"),
    _option("batch", "--edition", choices=("report", "handout", "starter"), default="report",
            help="a handout has the questions and no answers; a starter adds a project to fill in"),
    _option("build run watch preview sweep batch grade", "--profile", metavar="NAME",
            type=_profiles, action="extend", default=[],
            help="turn on one of a Quarto document's profiles"),
    _option("build watch preview", "--draft", **_FLAG,
            help="mark unanswered problems, and go on"),
    _option("build watch preview", "--no-eval", **_FLAG,
            help="show chunks without running them"),
    _option("build run watch preview", "--no-cache", **_FLAG,
            help="compute everything, and keep nothing"),
    _option("preview", "--port", metavar="N", type=_port, default=0,
            help="the port to listen on (default: any free one)"),
    _option("preview", "--no-open", **_FLAG, help="print the address, and open no browser"),
    _option("build", "--stored-outputs", **_FLAG,
            help="typeset a notebook as it was saved, and run nothing"),
    _option("run sweep verify diff", "--json", **_FLAG, help="print JSON"),
    _option("sweep", "--variants", **_FLAG, help="let each seed draw the config's variants"),
    _option("sweep", "--plot", metavar="FILE", type=_picture,
            help="draw the intervals against the exact values"),
    _option("new", "--from", metavar="SHEET", dest="sheet", type=Path,
            help="take the problems from an assignment sheet"),
    _option("new batch", "--as", dest="kind", choices=["notebook", "qmd", "md"],
            help="write one file of this kind, in place of three"),
    _option("verify", "--against", metavar="SOURCE", help="rebuild from your own sources"),
    _option("verify", "--run", **_FLAG, help="rebuild from the attached code, in a sandbox"),
    _option("grade", "--rerun", **_FLAG,
            help="rebuild each PDF in a sandbox, and try another seed"),
    _option("verify grade", "--no-sandbox", **_FLAG,
            help="let that code run as you, with no sandbox"),
    _option("verify", "--yes", **_FLAG, help="do not ask before --run"),
    _option("verify", "--extract", metavar="DIR", type=Path, help="write the sources here"),
    _option("sweep batch verify grade", "--timeout", metavar="SECONDS", type=_seconds, default=300,
            help="for each report (default 300)"),
    _option("diff", "--timeout", metavar="SECONDS", type=_seconds, default=300,
            help="for the comparison (default 300)"),
    _option("build run sweep batch grade", "--jobs", metavar="N", type=_jobs,
            help="processes to use (default: all cores)"),
    _option("run sweep batch", "--scheduler", metavar="ADDRESS", help="use a Dask cluster"),
    _option(" ".join(COMMANDS), "--debug", **_FLAG, help="show reroll's own frames in an error"),
)
# fmt: on


def parse(argv: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser(
        "reroll", description="Turn a simulation assignment into a report.", allow_abbrev=False
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    parser.add_argument(
        "--debug",
        dest="debug_first",
        action="store_true",
        help="show reroll's own frames in an error",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        for option in OPTIONS:
            if name in option.commands:
                command.add_argument(*option.names, **option.settings)
    arguments = parser.parse_args(argv)
    if arguments.version:
        from importlib.metadata import version

        print(f"reroll {version('reroll')}")
        parser.exit()
    if not arguments.command:
        parser.exit(2, parser.format_help())
    if arguments.debug_first:
        arguments.debug = True
    return arguments
