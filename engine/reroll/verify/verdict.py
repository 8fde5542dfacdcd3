"""Compare a PDF with its rebuild, and judge which differences other versions could explain."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from reroll.compute.serialise import first_difference
from reroll.errors import shorten
from reroll.source.job import Job, digest
from reroll.source.record import LEFT_OUT, Record, is_number
from reroll.source.submission import Submission
from reroll.source.versions import library_versions
from reroll.verify.install_steps import install_steps

Status = Literal["matches", "differs", "inconclusive", "not checked"]
# How another processor could change the numbers: in their last digits, or wholly.
Sensitivity = Literal["none", "rounding", "decomposition"]

# The entries that every release writes alike. Any other may be new, or be worded anew.
LASTING = ("source", "seed", "params", "overrides", "edition", "draft", "evaluate", "attached")
_VERSION = re.compile(r"[0-9]{1,4}(\.[0-9]{1,4}){2}[a-z0-9.+]{0,12}")


@dataclass(frozen=True)
class Verdict:
    status: Status
    differences: Sequence[str]
    notes: Sequence[str] = ()
    other_versions: Sequence[str] = ()
    rebuilt: bool = False
    identical: bool = False
    results_match: bool | None = None  # None if there was no rebuild, or it has no results
    pages_match: bool | None = None  # None if there was no rebuild
    reroll_needed: str | None = None  # the version that alone stands in the way of a verdict
    to_settle: Sequence[str] = ()  # if inconclusive, how to install the versions in the record
    unsteady: bool = False  # the pages differ only where one rebuild differs from the next
    other_processor: bool = False  # its linear algebra may explain the differences
    params_match: bool | None = None  # None if there was no rebuild


@dataclass(frozen=True)
class Sources:
    """What a verdict needs of the job that was rebuilt. Unlike a job, it can leave a sandbox."""

    hashes: Mapping[str, str]
    published_hashes: Mapping[str, str]
    modules: Sequence[str]
    config: str | None  # the name of the source, if that is a config
    files: Mapping[str, bytes] = field(default_factory=dict)  # if they are the checker's own

    @classmethod
    def of(cls, job: Job) -> "Sources":
        config = job.source if job.dialect.is_config else None
        return cls(job.hashes, job.published_hashes, job.modules, config)


@dataclass(frozen=True)
class Rebuild:
    record: Record
    whole_record: Record  # with the results and params that a PDF leaves out
    sources: Sources
    sensitivity: Sensitivity = "none"
    identical: bool = False
    page_difference: str | None = None
    libraries: Mapping[str, str] = field(default_factory=dict)  # that it imported, as installed
    data: bytes = b""  # the PDF


def check_hashes(submission: Submission) -> Verdict:
    record = submission.record
    differences = []
    for name, recorded in record.hashes.items():
        if name not in submission.files:
            if record.attached and name not in record.too_large:
                differences.append(f"the attachment {name} is missing")
        elif digest(submission.files[name]) != recorded:
            differences.append(f"the attached {name} is not the file that the record names")
    for name in sorted(submission.files.keys() - record.hashes):
        differences.append(f"the attachment {name} is not in the record")
    return Verdict("differs" if differences else "matches", differences)


def other_reroll(record: Record) -> str | None:
    """The version of reroll that the record names, unless it is ours or is no version at all."""
    named = record.versions.get("reroll", "")
    if named == library_versions()["reroll"] or not _VERSION.fullmatch(named):
        return None
    return named


def judge(submission: Submission, rebuild: Rebuild) -> Verdict:
    """Anyone can rewrite the versions, so they may soften a verdict but never make it a match."""
    theirs = submission.record
    ours = comparable(rebuild, theirs)
    their_reroll = other_reroll(theirs)
    other_versions = _other_versions(theirs, rebuild.libraries)
    has_other_libraries = any(name != "reroll" for name in other_versions)

    in_sources, notes = _source_differences(submission, rebuild.sources)
    is_tampered = bool(in_sources)
    if their_reroll and _only_gathers_more(submission, rebuild.sources):
        is_tampered = False
    both = [{"results": theirs.results}, {"results": ours.results}]
    if their_reroll:
        both = numbers_alone(both)
    in_results = _record_difference(*both)
    in_entries = _record_difference(_entries(theirs, theirs), _entries(ours, theirs))
    differences = list(in_sources)
    for difference in (in_results, in_entries, rebuild.page_difference):
        if difference:
            differences.append(difference)
    if their_reroll and theirs.command != ours.command:
        notes.append(f"this reroll gives its command as: {ours.command}")

    status: Status
    reroll_needed = None
    if not differences:
        status = "matches"
    elif is_tampered:  # no version explains a changed source
        status = "differs"
    elif has_other_libraries:
        status = "inconclusive"
    elif their_reroll and not in_results and not in_entries:
        # A release may change the pages, but not what a seed gives.
        status = "inconclusive"
        reroll_needed = their_reroll
    else:
        status = "differs"

    has_results = bool(theirs.results or ours.results)
    return Verdict(
        status,
        differences,
        notes,
        list(other_versions.values()),
        rebuilt=True,
        identical=rebuild.identical,
        results_match=(in_results is None) if has_results else None,
        pages_match=rebuild.page_difference is None,
        params_match=_record_difference(theirs.params, ours.params) is None,
        reroll_needed=reroll_needed,
        to_settle=install_steps(theirs, rebuild.libraries) if status == "inconclusive" else (),
    )


def has_same_inputs(submission: Submission, rebuild: Rebuild) -> bool:
    theirs = submission.record
    ours = comparable(rebuild, theirs)
    in_sources, _ = _source_differences(submission, rebuild.sources)
    return not in_sources and not _record_difference(
        _entries(theirs, theirs), _entries(ours, theirs)
    )


def comparable(rebuild: Rebuild, theirs: Record) -> Record:
    """The rebuild's record, with the entries that the PDF's has.

    What a record leaves out depends on its release and on its author's `check`s. So each value in
    it must be right, but it need not have the same values as ours.
    """
    whole, shown = rebuild.whole_record, rebuild.record
    ours = replace(whole, has_checksum=theirs.has_checksum)
    if not theirs.has_checksum:  # 1.0 and 1.1 attached any data file that they would build with
        # Nor did they record a document's dicts, or its lists of them.
        results = {
            name: value
            for name, value in ours.results.items()
            if name in theirs.results or is_number(value) or not isinstance(value, dict | list)
        }
        ours = replace(ours, too_large=(), results=results)
    if theirs.attached:
        return ours
    cover = dict(whole.cover)
    for key, value in shown.cover.items():
        if theirs.cover.get(key) == value:
            cover[key] = value
    params = {name: value for name, value in whole.params.items() if name in theirs.params}
    ours = replace(ours, cover=cover, params=params, results_left_out=theirs.results_left_out)
    if theirs.results_left_out:
        ours = replace(ours, results=_same_parts(whole.results, theirs.results))
    return ours


def numbers_alone(results: Any) -> Any:
    """What a seed gives in every release. What is said of an estimate may change between them."""
    if isinstance(results, list):
        return [numbers_alone(item) for item in results]
    if not isinstance(results, dict):
        return results
    if not results.keys() >= {"value", "n", "se", "low", "high"}:
        return {key: numbers_alone(item) for key, item in results.items()}
    estimate = {key: item for key, item in results.items() if key not in ("caution", "unit")}
    if estimate["low"] == estimate["high"]:  # An absent interval once had zero width.
        estimate |= {"se": None, "low": None, "high": None}
    return estimate


def _same_parts(whole: Any, theirs: Any) -> Any:
    """The parts of a value that `theirs` has too."""
    if theirs == LEFT_OUT:
        return LEFT_OUT
    if isinstance(whole, dict) and isinstance(theirs, dict):
        return {key: _same_parts(whole[key], theirs[key]) for key in whole if key in theirs}
    if isinstance(whole, list) and isinstance(theirs, list) and len(whole) == len(theirs):
        return [_same_parts(*pair) for pair in zip(whole, theirs, strict=True)]
    return whole


def _other_versions(record: Record, imported: Mapping[str, str]) -> dict[str, str]:
    """Each version that is not the one installed here, in words, by the library's name."""
    found = {}
    for name, installed in library_versions().items():
        if name not in record.versions and other_reroll(record):
            continue  # that release did not list this library
        recorded = record.versions.get(name, "unknown")
        if recorded != installed:
            found[name] = f"{name} {shorten(recorded, 20)} there, {installed} here"
    for name, installed in imported.items():
        recorded = record.libraries.get(name, installed)
        if recorded != installed:
            found[name] = f"{name} {shorten(recorded, 20)} there, {installed} here"
    return found


def _entries(record: Record, submitted: Record) -> dict[str, Any]:
    """What a rebuild of `submitted` must repeat, apart from the results and the sources."""
    entries = asdict(record)
    if not other_reroll(submitted):
        del entries["results"]
        del entries["hashes"]
        return entries
    lasting = {name: entries[name] for name in LASTING}
    # Releases may add cover fields.
    lasting["cover"] = {key: record.cover.get(key, "") for key in submitted.cover}
    return lasting


def _record_difference(theirs: dict[str, Any], ours: dict[str, Any]) -> str | None:
    found = first_difference("", theirs, ours)
    if not found:
        return None
    path, recorded, rebuilt = (shorten(str(part)) for part in found)
    return f"the record has {path} = {recorded}, and the rebuild gives {rebuilt}"


def _source_differences(submission: Submission, sources: Sources) -> tuple[list[str], list[str]]:
    """The differences, and the notes: a student's own copy of the config may differ."""
    differences = list(check_hashes(submission).differences)
    notes = []
    theirs = submission.record.hashes
    ours = _our_hashes(sources, theirs)
    for name in sorted(theirs.keys() | ours.keys()):
        if name not in ours:
            message = f"only the PDF uses the file {name}"
        elif name not in theirs:
            message = f"only the rebuild uses the file {name}"
        elif theirs[name] != ours[name]:
            message = f"the PDF was made from a different {name}"
            line = _first_changed_line(
                submission.files.get(name, b""), sources.files.get(name, b"")
            )
            if line:
                message += f", first at line {line}"
        else:
            continue
        if name == sources.config:
            notes.append(message)
        else:
            differences.append(message)
    return differences, notes


def _our_hashes(sources: Sources, theirs: Mapping[str, str]) -> dict[str, str]:
    """Releases 1.0 and 1.1 hashed each file as it was, with a photo's metadata still in it."""
    as_they_are = {
        name: state for name, state in sources.hashes.items() if theirs.get(name) == state
    }
    return dict(sources.published_hashes) | as_they_are


def _only_gathers_more(submission: Submission, sources: Sources) -> bool:
    """Whether the PDF's sources are all ours. A later reroll may gather more files with them."""
    if check_hashes(submission).differences:
        return False
    theirs = submission.record.hashes
    ours = _our_hashes(sources, theirs)
    for name in theirs:
        if theirs[name] != ours.get(name) and name != sources.config:
            return False
    return all(name in theirs for name in sources.modules)


def _first_changed_line(theirs: bytes, ours: bytes) -> int | None:
    pairs = zip(theirs.splitlines(), ours.splitlines(), strict=False)
    for number, (their_line, our_line) in enumerate(pairs, start=1):
        if their_line != our_line:
            return number
    return None
