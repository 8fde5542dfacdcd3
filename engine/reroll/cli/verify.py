"""`reroll verify`."""

import json
import sys
from argparse import Namespace
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from reroll import verify
from reroll.cli import console, sandboxes
from reroll.errors import ReportError, UsageError, shorten
from reroll.source.location import find_source
from reroll.source.record import Record
from reroll.source.submission import Submission, read_submission
from reroll.system.paths import expand_wildcards
from reroll.system.sandbox.calls import Sandbox
from reroll.verify import Verdict, check_hashes, grader_notes, was_changed

FORMAT = 1
UNPROVEN = (
    "Nothing was run, so this does not prove that the code gives these results or that the pages\n"
    "show them: anyone can rewrite a record. --against SOURCE or --run rebuilds the report to see."
)
UNSTEADY = (
    "all else matches, but the code shows something new on each run, such as a memory address "
    "or a time"
)
CHANGED = "the PDF was changed after its build"
CAUTION = "--run runs the code inside the PDF, in a sandbox with no network and none of your files."
DANGER = "--no-sandbox runs the code inside the PDF as you: it can read or delete your files."


@dataclass(frozen=True)
class _Checked:
    path: Path
    record: Record | None
    verdict: Verdict
    error: ReportError | None = None


def execute(arguments: Namespace) -> int:
    paths = _paths(arguments.pdfs)
    _check_call(arguments, paths)
    sandbox = None
    if arguments.run:
        _get_consent(DANGER if arguments.no_sandbox else CAUTION, arguments.yes)
        sandbox = sandboxes.sandbox(arguments, paths)
    show = _show_in_full if len(paths) == 1 else _show_in_a_line
    checked = []
    for path in paths:
        pdf = _check(path, arguments, sandbox)
        checked.append(pdf)
        if not arguments.json:
            show(pdf)

    records = {pdf.path: pdf.record for pdf in checked if pdf.record}
    twins = []
    for group in verify.twins(records):
        twins.append([str(path) for path in group])
    if arguments.json:
        pdfs = [_as_json(pdf) for pdf in checked]
        console.show_json({"format": FORMAT, "pdfs": pdfs, "twins": twins})
    else:
        for names in twins:
            console.show(f"same seed and results: {', '.join(names)}")
        if not arguments.run and not arguments.against:
            console.show(f"\n{UNPROVEN}")
    all_match = all(pdf.verdict.status == "matches" for pdf in checked)
    return 0 if all_match else 1


def _paths(typed: list[Path]) -> list[Path]:
    paths = []
    for pattern in typed:
        paths += [Path(name) for name in expand_wildcards(str(pattern))]
    return list(dict.fromkeys(paths))


def _check_call(arguments: Namespace, paths: list[Path]) -> None:
    if arguments.against and arguments.run:
        raise UsageError("give either --against or --run")
    if arguments.no_sandbox and not arguments.run:
        raise UsageError("--no-sandbox goes with --run")
    if arguments.extract and len(paths) > 1:
        raise UsageError("--extract takes one PDF")
    if arguments.against:
        find_source(arguments.against)


def _get_consent(warning: str, is_given: bool) -> None:
    console.say(warning)
    if not is_given and sys.stdin.isatty():
        console.say("Run it? [y/N]")
        is_given = sys.stdin.readline().strip().lower() in ("y", "yes")
    if not is_given:
        hint = "--yes agrees in advance; --against SOURCE runs only your own code"
        raise UsageError("nothing was run", hint=hint)


def _check(path: Path, arguments: Namespace, sandbox: Sandbox | None) -> _Checked:
    record = None
    notes = []
    try:
        submission = read_submission(path)
        record = submission.record
        notes = grader_notes(submission)
        verdict = _judge(submission, arguments, sandbox)
        if was_changed(submission):
            verdict = _with_change_told(verdict)
        return _Checked(path, record, replace(verdict, notes=[*notes, *verdict.notes]))
    except ReportError as error:
        verdict = Verdict("not checked", [error.faults[0].message], notes)
        return _Checked(path, record, verdict, error)


def _with_change_told(verdict: Verdict) -> Verdict:
    """Only a rebuild can show that the change left the results and the pages as they were."""
    if verdict.rebuilt or verdict.differences:
        return replace(verdict, notes=[*verdict.notes, CHANGED])
    return replace(verdict, status="differs", differences=[CHANGED])


def _judge(submission: Submission, arguments: Namespace, sandbox: Sandbox | None) -> Verdict:
    if arguments.extract:
        verify.extract(submission, arguments.extract)
        console.say(f"wrote {len(submission.files)} files in {arguments.extract}")
        for name in submission.record.too_large:
            console.say(f"{shorten(name)} is missing, as it was too big to attach")
    if arguments.against:
        return verify.rebuild_against(submission, find_source(arguments.against), arguments.timeout)
    hashes = check_hashes(submission)
    if sandbox and not hashes.differences:
        return verify.rebuild_attached(submission, sandbox, arguments.timeout)
    return hashes


def _as_json(pdf: _Checked) -> dict[str, object]:
    record = asdict(pdf.record) if pdf.record else None
    return {"file": str(pdf.path), **asdict(pdf.verdict), "record": record}


def _show_in_full(pdf: _Checked) -> None:
    if pdf.record:
        _show_record(pdf.record)
    if pdf.error:
        raise pdf.error
    console.show(f"{pdf.path}: {_summary(pdf)}")
    for remark in (*pdf.verdict.differences[1:], *pdf.verdict.notes):
        console.show(f"  also: {remark}")
    _show_how_to_settle(pdf.verdict)


def _show_in_a_line(pdf: _Checked) -> None:
    who = f" ({_who(pdf.record)})" if pdf.record else ""
    console.show("; ".join([f"{pdf.path}: {_summary(pdf)}{who}", *pdf.verdict.notes]))
    _show_how_to_settle(pdf.verdict)


def _show_how_to_settle(verdict: Verdict) -> None:
    if verdict.to_settle:
        console.show("  to settle it, do this in a spare environment, and verify again there:")
    for step in verdict.to_settle:
        console.show(f"    {step}")


def _summary(pdf: _Checked) -> str:
    verdict = pdf.verdict
    versions = f"built with other library versions ({'; '.join(verdict.other_versions)})"
    if verdict.reroll_needed:
        return f"INCONCLUSIVE: {_unconfirmed(verdict)}"
    if verdict.other_processor:
        return f"INCONCLUSIVE: another processor may be why {verdict.differences[0]}"
    if verdict.unsteady:
        return f"INCONCLUSIVE: {UNSTEADY}: {verdict.differences[0]}"
    if verdict.status == "inconclusive":
        summary = f"INCONCLUSIVE: {versions}, which may be why {verdict.differences[0]}"
        if verdict.results_match:
            summary += "; the recorded results match"
        return summary
    if verdict.differences:
        return f"{verdict.status.upper()}: {verdict.differences[0]}"
    if verdict.rebuilt:
        sameness = "byte for byte" if verdict.identical else "in its results and on every page"
        summary = f"the rebuild matches {sameness}"
        if pdf.record and pdf.record.stored_outputs:
            summary += "; its outputs are those saved in the notebook, and no code was run"
        if verdict.other_versions:
            summary += f"; {versions}"
        return summary
    if pdf.record and pdf.record.attached:
        return "the attached sources match the record"
    return "the record is readable; no sources are attached"


def _unconfirmed(verdict: Verdict) -> str:
    """What is known of a PDF from another reroll. Its pages may have been edited all the same."""
    if verdict.results_match:
        results = "the recorded results match"
    else:
        results = "the record has no results to compare"
    unconfirmed = "sources" if verdict.pages_match else "pages"
    needed = f"reroll {verdict.reroll_needed}"
    return (
        f"{results}, but the {unconfirmed} could not be confirmed, because the record says that "
        f"{needed} made this PDF. To settle it, install {needed} and verify again. "
        f"Here, {verdict.differences[0]}"
    )


def _who(record: Record) -> str:
    names = " ".join(", ".join(record.cover.get("author", [])).split())
    return f"{shorten(names)}, seed {record.seed}".lstrip(", ")


def _show_record(record: Record) -> None:
    named = record.versions | record.libraries
    versions = ", ".join(f"{name} {version}" for name, version in named.items())
    console.show(f"{shorten(str(record.cover.get('title', '')))} ({_who(record)})")
    console.show(f"command: {record.command}\nversions: {versions}")
    lists = {
        "params": {name: _brief(value) for name, value in record.params.items()},
        "results": {name: _brief(value) for name, value in record.results.items()},
        "sources": {name: f"sha256 {state[:16]}" for name, state in record.hashes.items()},
    }
    for title, entries in lists.items():
        console.show(f"{title}:" if entries else f"{title}: none")
        for name, text in entries.items():
            console.show(f"  {shorten(name)}: {text}")
    if record.results_left_out:
        console.show("results that the pages do not show are not recorded")
    console.show("")


def _brief(value: object) -> str:
    shown = value.get("value", value) if isinstance(value, dict) else value
    return shorten(json.dumps(shown, ensure_ascii=False), 70)
