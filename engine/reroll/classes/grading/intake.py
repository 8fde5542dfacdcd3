"""Read all that was handed in, and sort it by student."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from reroll.classes.grading.register import Group, Register
from reroll.classes.grading.uploads import Contents, Upload, read_upload
from reroll.classes.ledger import read_ledger
from reroll.classes.rosters.roster import Student
from reroll.errors import ReportError, shorten
from reroll.system import progress
from reroll.system.processes.pool import Pool

SECONDS_TO_READ = 60  # for one PDF
REHEARSAL = "rehearsal"  # the notice of a PDF that is the instructor's own key


@dataclass(frozen=True)
class Notice:
    """Something that the instructor should know."""

    kind: str  # such as `missing` or `twins`
    text: str
    students: tuple[str, ...] = ()  # the IDs of those whom it is about


@dataclass
class Intake:
    pdfs: dict[str, dict[Upload, Contents]] = field(default_factory=dict)  # by student ID
    notices: list[Notice] = field(default_factory=list)

    def note(self, kind: str, text: str, *students: str) -> None:
        self.notices.append(Notice(kind, text, students))

    def replace(self, upload: Upload, contents: Contents) -> None:
        """Mark this PDF by other contents, such as those of its rebuild, for all its authors."""
        for own in self.pdfs.values():
            if upload in own:
                own[upload] = contents


def who(student: Student) -> str:
    return f"{student.name} ({student.id})" if student.has_id else student.name


def read_submissions(uploads: Sequence[Upload], students: Sequence[Student], pool: Pool) -> Intake:
    pdfs = [upload for upload in uploads if upload.is_pdf]
    read: dict[Upload, Contents | ReportError] = {}
    for upload, outcome in pool.each(read_upload, pdfs, SECONDS_TO_READ):
        read[upload] = outcome
        progress.advance("PDFs read", len(read), len(pdfs))

    intake = Intake()
    register = Register(students)
    names = {student.id: who(student) for student in students}
    by_work: dict[str, dict[Upload, set[str]]] = defaultdict(dict)
    keys = _keys_beside(pdfs)
    for upload in pdfs:
        outcome = read[upload]
        contents = None if isinstance(outcome, ReportError) else outcome
        found = register.owners_of(upload.name, contents)
        if isinstance(outcome, ReportError):
            reason = outcome.faults[0].message
            intake.note("unreadable", f"{upload.label}: {reason}", *sorted(found))
            continue
        if group := register.group_of(upload.name, outcome):
            found = group.members
            _assign_to_group(intake, upload, outcome, group, names)
        else:
            _assign(intake, upload, outcome, {each: names[each] for each in sorted(found)})
            if len(found) == 1 and (unknown := register.unknown_ids(outcome)):
                says = f"its record has the ID {shorten(', '.join(unknown))!r}"
                intake.note("other ID", f"{upload.label}: {says}, not on the roster", *found)
        if not outcome.is_trusted:
            intake.note("changed", f"{upload.label} was changed after its build", *sorted(found))
        if outcome.digest in keys:
            intake.note(REHEARSAL, f"{upload.label} is your own key", *sorted(found))
        by_work[outcome.work or outcome.digest][upload] = found

    for copies in by_work.values():
        concerned = set().union(*copies.values())
        is_one_senders = bool(concerned) and all(
            found == concerned and all(upload in intake.pdfs.get(each, {}) for each in found)
            for upload, found in copies.items()
        )
        if len(copies) > 1 and len(concerned) != 1 and not is_one_senders:
            labels = ", ".join(upload.label for upload in copies)
            intake.note("twins", f"one file, or one seed and results: {labels}", *sorted(concerned))
    others = [upload for upload in uploads if not upload.is_pdf]
    _note_others(intake, others, register)
    _note_students(intake, students)
    return intake


def _keys_beside(uploads: Sequence[Upload]) -> set[str]:
    """The hashes of the keys that `batch` wrote in these files' folders."""
    folders = {upload.path.parent for upload in uploads}
    return {line.hash for folder in folders for line in read_ledger(folder) if line.kind == "keys"}


def _note_others(intake: Intake, others: Sequence[Upload], register: Register) -> None:
    """A student who handed in only a Word file or a zip must not seem to have sent nothing."""
    ignored = []
    for upload in others:
        found = register.owners_of(upload.name, None)
        without_a_pdf = sorted(found - intake.pdfs.keys())
        if without_a_pdf:
            intake.note("not a PDF", upload.label, *without_a_pdf)
        else:
            ignored.append(upload.label)
    if ignored:
        intake.note("not PDFs", f"{len(ignored):,} ignored: {shorten(', '.join(ignored), 400)}")


def _assign(intake: Intake, upload: Upload, contents: Contents, owners: dict[str, str]) -> None:
    """`owners` has the name of each student whose it could be, by ID."""
    if contents.fault:
        intake.note("unreadable", f"{upload.label}: {contents.fault}", *owners)
    if not owners:
        claim = shorten(" ".join([*contents.authors, contents.id]).strip())
        says = f"; its record says {claim!r}" if claim else ""
        intake.note("unknown", f"{upload.label} matches nobody on the roster{says}")
    elif len(owners) > 1:
        choices = shorten(" or ".join(owners.values()), 400)
        intake.note("ambiguous", f"{upload.label} could be from {choices}", *owners)
    else:
        [owner] = owners
        intake.pdfs.setdefault(owner, {})[upload] = contents
        if not contents.has_record and not contents.fault:
            intake.note("no record", f"{upload.label} must be marked by hand", owner)


def _assign_to_group(
    intake: Intake, upload: Upload, contents: Contents, group: Group, names: dict[str, str]
) -> None:
    members = sorted(group.members)
    for member in members:
        intake.pdfs.setdefault(member, {})[upload] = contents
    text = f"{upload.label} counts for {shorten(', '.join(names[each] for each in members), 400)}"
    if not group.is_whole:
        text += f"; its authors are {shorten(', '.join(contents.authors), 400)!r}"
    intake.note("group", text, *members)
    if unsure := sorted(group.unsure):
        choices = shorten(" or ".join(names[each] for each in unsure), 400)
        intake.note("ambiguous", f"an author of {upload.label} could be {choices}", *unsure)


def _note_students(intake: Intake, students: Sequence[Student]) -> None:
    mentioned = {each for notice in intake.notices for each in notice.students}
    for student in students:
        own = intake.pdfs.get(student.id, {})
        if not own and student.id in mentioned:
            intake.note("missing", f"{who(student)} has no PDF that can be used", student.id)
        elif not own:
            intake.note("missing", who(student), student.id)
        elif len(own) > 1:
            labels = ", ".join(upload.label for upload in own)
            intake.note("repeated", f"{who(student)}: {labels}", student.id)
