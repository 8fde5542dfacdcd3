"""`reroll batch`."""

from argparse import Namespace
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from reroll.classes import (
    INDEX,
    Order,
    Outbox,
    as_starters,
    batch,
    data_files,
    encoding_warnings,
    orders_for_class,
    orders_for_seeds,
    read_marks,
    read_roster,
    refuse_among_answers,
    refuse_among_handouts,
    refuse_answers_as_data,
    refuse_guessable_seed,
    split_off_hidden,
)
from reroll.cli import console, requests
from reroll.errors import Place, ReportError, UsageError, faults_under, shorten, shown_path
from reroll.source.job import Job, file_digest
from reroll.source.load import load_job
from reroll.source.location import find_source


def execute(arguments: Namespace) -> int:
    _check_call(arguments)
    request = requests.request(arguments)
    if arguments.edition == "starter":  # A starter is made from the handout.
        request = replace(request, edition="handout")
    job = load_job(find_source(arguments.source), request)
    orders = _orders(job, arguments)
    if arguments.edition == "starter":
        with faults_under(job.root):
            data_files(job)  # Report a bad data file once, before anything is built.
        orders = as_starters(orders, arguments.kind)
    if arguments.roster and arguments.edition != "report" and arguments.seed is None:
        refuse_guessable_seed(job)
    outbox = _outbox(job, arguments)
    result = batch(job, orders, outbox, requests.pool(arguments), arguments.timeout)
    console.warn(result.warnings)
    if result.attached:
        console.say(f"attached to the PDFs: {', '.join(result.attached)}")
    by_message = defaultdict(list)
    for file, error in result.failures.items():
        by_message[str(error)].append(file)
    for message, files in by_message.items():
        console.say(f"failed: {shorten(', '.join(files), 400)}\n{message}")
    failed = len(result.failures)
    console.say(f"{result.built:,} built, {result.current:,} up to date, {failed:,} failed")
    console.show(shown_path(outbox.folder / INDEX))
    return 1 if result.failures else 0


def _outbox(job: Job, arguments: Namespace) -> Outbox:
    folder = arguments.output or _default_folder(job, arguments)
    sheets = [path for path in (arguments.roster, *arguments.marks) if path]
    if arguments.edition == "report":
        refuse_among_handouts(folder)
        outbox = Outbox(folder, "keys", job, console.say)
    else:
        refuse_among_answers(folder, job, sheets)
        outbox = Outbox(folder, "handouts", job, console.say)
    outbox.protect(sheets)
    return outbox


def _default_folder(job: Job, arguments: Namespace) -> Path:
    if arguments.marks:
        kind = "graded"
    elif arguments.roster:
        kind = "class"
    else:
        kind = "seeds"
    # Under the config's own seed, so that the folder's name does not show the one given.
    stem = job.with_seed(job.config.seed).output().stem
    if arguments.edition == "starter":
        stem = stem.removesuffix("handout") + "starter"
    return job.reports / f"{stem}-{kind}"


def _check_call(arguments: Namespace) -> None:
    if bool(arguments.seeds) == bool(arguments.roster):
        raise UsageError("give either --seeds or --roster")
    for option in ("seed", "marks", "id_column", "name_column", "attach"):
        if arguments.seeds and _is_given(getattr(arguments, option)):
            raise UsageError(f"--{option.replace('_', '-')} goes with --roster")
    if arguments.marks and arguments.edition != "report":
        raise UsageError(f"a {arguments.edition} has no marks")
    if arguments.seeds and arguments.edition == "starter":
        raise UsageError("--edition starter goes with --roster")
    if arguments.kind and arguments.edition != "starter":
        raise UsageError("--as goes with --edition starter")


def _is_given(value: object) -> bool:
    return bool(value) or type(value) is int  # --seed 0


def _orders(job: Job, arguments: Namespace) -> list[Order]:
    if arguments.seeds:
        return orders_for_seeds(job, arguments.seeds)
    if arguments.attach or arguments.edition == "starter":
        refuse_answers_as_data(job)
        for path in (arguments.roster, *arguments.marks):
            if file_digest(path) in job.hashes.values():
                hint = "keep it out of the config's `data:`"
                if arguments.edition != "starter":
                    hint += ", or build without --attach"
                raise ReportError("every student would get this file", Place(str(path)), hint)
    for path in (arguments.roster, *arguments.marks):
        console.warn(encoding_warnings(path))
    students = read_roster(arguments.roster, arguments.id_column, arguments.name_column)
    marks = {}
    if arguments.marks:
        shown, hidden = split_off_hidden(job, requests.pool(arguments), arguments.timeout)
        # Hidden problems go last, so that a number in a title is the one that students saw.
        marks = read_marks(arguments.marks, students, (*shown.config.problems, *hidden))
        unmarked = [student.name for student in students if student.id not in marks]
        if unmarked:
            console.say(f"warning: no marks for {shorten(', '.join(unmarked), 400)}")
    return orders_for_class(job, students, marks, arguments.attach)
