"""`reroll grade`."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from reroll.classes import (
    SITE_ZIPS,
    Intake,
    Key,
    Marks,
    Outbox,
    Register,
    Return,
    Student,
    compute_keys,
    distinct_uploads,
    draft_class,
    encoding_warnings,
    file_stem,
    find_uploads,
    gradebook_csv,
    keep_earlier_rows,
    marked_pdf,
    marks_sheet,
    read_marks,
    read_roster,
    read_submissions,
    refuse_among_handouts,
    refuse_reserved_ids,
    rerun_reports,
    sensitivities,
    site_name,
    split_off_hidden,
    variant_of,
    who,
    zipped,
)
from reroll.cli import console, requests, sandboxes
from reroll.errors import ReportError, UsageError, shorten, shown_path
from reroll.publish.front import points_possible
from reroll.source.job import Job
from reroll.source.load import load_job
from reroll.source.location import find_source
from reroll.system import progress
from reroll.system.paths import expand_wildcards
from reroll.system.sandbox.calls import Sandbox

GRADEBOOK = "gradebook.csv"
FORGERY = "These marks trust each PDF's record, and a record can be forged. --rerun checks them."


def execute(arguments: Namespace) -> int:
    if arguments.column and not arguments.marks:
        raise UsageError("--column goes with --marks")
    if arguments.rerun and arguments.marks:
        raise UsageError("--rerun is for drafting the marks, so it does not go with --marks")
    if arguments.no_sandbox and not arguments.rerun:
        raise UsageError("--no-sandbox goes with --rerun")
    job = load_job(find_source(arguments.source), requests.request(arguments))
    job, hidden = split_off_hidden(job, requests.pool(arguments), arguments.timeout)
    if not job.config.problems:
        hint = "list them under `problems`, each with its `points`"
        raise ReportError("this assignment has no problems to mark", hint=hint)
    if not arguments.marks:
        refuse_reserved_ids(job.config.problems)
    sheets = [arguments.roster, *arguments.marks]
    for path in sheets:
        console.warn(encoding_warnings(path))
    students = read_roster(arguments.roster, arguments.id_column, arguments.name_column)
    marks = None
    if arguments.marks:
        # Hidden problems go last, so that a number in a title is the one that students saw.
        marks = read_marks(arguments.marks, students, (*job.config.problems, *hidden))

    folder = arguments.output or job.reports / f"{job.name}-grades"
    refuse_among_handouts(folder)
    outbox = Outbox(folder, "marks", job, console.say)
    paths = [Path(name) for typed in arguments.submissions for name in expand_wildcards(typed)]
    sandbox = sandboxes.for_grading(arguments, job, [*paths, folder])
    uploads, bad_zips = find_uploads(paths, outbox.files)
    outbox.protect(upload.path for upload in uploads)
    outbox.protect(sheets)
    if marks is not None:
        outbox.refuse_inputs([GRADEBOOK, *SITE_ZIPS])
    intake = read_submissions(uploads, students, requests.pool(arguments))
    for label, reason in bad_zips.items():
        intake.note("unreadable", f"{label}: {reason}")

    if marks is None:
        failures = _draft(job, students, intake, outbox, sandbox, arguments)
    else:
        _show_notices(intake)
        failures = _return_pdfs(job, students, marks, intake, outbox, arguments)
        failures += _write_gradebook(job, students, marks, outbox, arguments)
    for failure in dict.fromkeys(failures):
        console.say(failure)
    return 1 if failures or not intake.pdfs else 0


def _show_notices(intake: Intake) -> None:
    for notice in sorted(intake.notices, key=lambda notice: notice.kind):
        console.show(f"{notice.kind}: {notice.text}")


def _draft(
    job: Job,
    students: Sequence[Student],
    intake: Intake,
    outbox: Outbox,
    sandbox: Sandbox | None,
    arguments: Namespace,
) -> list[str]:
    """Write the draft of the marks, and return a message for each failure."""
    problems = job.config.problems
    variants = {student: variant_of(job, student) for student in students}
    needed = [variants[student] for student in students if student.id in intake.pdfs]
    keys = compute_keys(job, needed, requests.pool(arguments), arguments.timeout)
    good_keys = [key for key in keys.values() if isinstance(key, Key)]
    failures = [str(key) for key in keys.values() if isinstance(key, ReportError)]
    if failures and not good_keys:
        return failures

    own_keys = {each.id: keys[variants[each]] for each in students if each.id in intake.pdfs}
    if sandbox:
        rerun_reports(job, own_keys, intake, sandbox, requests.pool(arguments), arguments.timeout)
    marks = draft_class(job, students, own_keys, intake)
    earlier = keep_earlier_rows(outbox, students, intake)
    _show_notices(intake)
    if good_keys and any(problem.check for problem in problems):
        console.show_table(
            ("Problem", "Result", "The check sees"), sensitivities(problems, good_keys)
        )
    drafted = sum(len(own.points) for own in marks.values())
    blank = (len(students) - len(earlier)) * len(problems) - drafted
    console.say(f"marks: {drafted:,} drafted, {blank:,} left blank for you")
    if earlier:
        console.say(f"rows kept from the earlier draft: {len(earlier):,}")
    if by_hand := [each.id for each in problems if each.check_points not in (None, each.points)]:
        console.say(f"a part of each of these is for you to mark: {', '.join(by_hand)}")
    if not sandbox:
        console.say(FORGERY)

    name = "marks.csv"
    if not outbox.is_free(name):
        kept = shown_path(outbox.folder / name)
        console.say(f"{kept} was edited, or is not a draft for this assignment, so it is kept")
        name = "marks-new.csv"
    sheet = marks_sheet(students, problems, marks, intake, earlier)
    console.show(shown_path(outbox.write(name, sheet)))
    return failures


def _return_pdfs(
    job: Job,
    students: Sequence[Student],
    marks: Mapping[str, Marks],
    intake: Intake,
    outbox: Outbox,
    arguments: Namespace,
) -> list[str]:
    orders = []
    for student in students:
        if student.id in intake.pdfs:
            uploads = distinct_uploads(intake.pdfs[student.id])
            orders.append(Return(student, marks.get(student.id, Marks()), uploads))
    failures = []
    written = {}
    pool = requests.pool(arguments)
    outcomes = pool.each(partial(marked_pdf, job.config), orders, arguments.timeout)
    for done, (order, outcome) in enumerate(outcomes, start=1):
        try:
            if isinstance(outcome, ReportError):
                raise outcome
            data, warnings = outcome
            written[order.student] = outbox.write(f"{file_stem(order.student)}.pdf", data)
            for warning in warnings:
                console.say(f"warning: {who(order.student)}: {warning}")
        except ReportError as error:
            failures.append(f"failed: {who(order.student)}: {error}")
        progress.advance("PDFs marked", done, len(orders))
    console.say(f"PDFs to return: {len(orders) - len(failures):,}, in {shown_path(outbox.folder)}")
    return failures + _write_zips(students, written, intake, outbox)


def _write_zips(
    students: Sequence[Student], written: Mapping[Student, Path], intake: Intake, outbox: Outbox
) -> list[str]:
    register = Register(students)
    zips: dict[str, dict[str, Path]] = defaultdict(dict)
    by_hand = []
    for student in students:
        if student not in written:
            continue
        if found := site_name(student, list(intake.pdfs[student.id]), register):
            zip_name, name = found
            zips[zip_name][name] = written[student]
        else:
            by_hand.append(who(student))
    if zips and by_hand:
        names = shorten(", ".join(by_hand), 1000)
        console.say(f"warning: the site gave no file name to {names}, so return theirs by hand")
    try:
        for zip_name in SITE_ZIPS:
            if zip_name in zips:
                console.show(shown_path(outbox.write(zip_name, zipped(zips[zip_name]))))
            else:
                _remove_stale(outbox, zip_name)
    except ReportError as error:
        return [str(error)]
    return []


def _remove_stale(outbox: Outbox, name: str) -> None:
    """Remove what an earlier run wrote, so that nobody uploads old marks."""
    if outbox.is_free(name):
        with suppress(OSError):
            (outbox.folder / name).unlink()


def _write_gradebook(
    job: Job,
    students: Sequence[Student],
    marks: Mapping[str, Marks],
    outbox: Outbox,
    arguments: Namespace,
) -> list[str]:
    config = job.config
    totals = {}
    excused = []
    unfinished = []
    for student in students:
        own = marks.get(student.id, Marks())
        earned = own.total(config.problems)
        if own.is_excused(config.problems):
            excused.append(student.id)
        elif earned is None:
            unfinished.append(student.name)
        else:
            totals[student.id] = earned
    if unfinished:
        console.say(
            f"warning: a blank mark, so no total, for {shorten(', '.join(unfinished), 400)}"
        )
    possible = points_possible(config.problems)
    title = config.assignment or config.title or job.name
    try:
        columns = arguments.id_column, arguments.name_column
        data, warnings = gradebook_csv(
            arguments.roster,
            title,
            totals,
            possible,
            *columns,
            excused=excused,
            column=arguments.column,
        )
        console.warn(warnings)
        console.show(shown_path(outbox.write(GRADEBOOK, data)))
    except ReportError as error:
        _remove_stale(outbox, GRADEBOOK)
        return [f"{error}\nno {GRADEBOOK} was written"]
    return []
