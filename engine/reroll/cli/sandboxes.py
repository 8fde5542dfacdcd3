"""The sandbox that `verify --run` and `grade --rerun` use."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from reroll.cache import usual_folder
from reroll.source.job import Job
from reroll.system.sandbox.calls import Sandbox, open_sandbox


def sandbox(arguments: Namespace, private: Iterable[Path]) -> Sandbox:
    """`private` are the command's files. Their folders are hidden too."""
    if arguments.no_sandbox:
        return Sandbox()
    paths = [path.resolve() for path in private]
    folders = [path.parent for path in paths]
    return open_sandbox([Path.cwd(), usual_folder(), *paths, *folders])


def for_grading(arguments: Namespace, job: Job, others: Iterable[Path]) -> Sandbox | None:
    """None unless --rerun asks for one."""
    if not arguments.rerun:
        return None
    key = [job.root / name for name in (*job.files, *job.large_files)]
    return sandbox(arguments, [job.root, *key, arguments.roster, *others])
