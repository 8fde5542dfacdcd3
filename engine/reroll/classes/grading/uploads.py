"""The files that students handed in: loose, in folders, or in a course site's zip.

Nothing is extracted. A member of a zip is read by its position, and its name is only a label.
"""

import json
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from reroll import limits
from reroll.errors import Place, ReportError, shorten, shown_path
from reroll.source.job import digest
from reroll.source.record import NAME, Record
from reroll.system.checksums import checksum_state
from reroll.text.decoding import read_bytes


@dataclass(frozen=True)
class Upload:
    path: Path
    name: str  # with its folders, from the folder or zip that was given
    member: int | None = None  # its position in the zip

    @property
    def label(self) -> str:
        label = shown_path(self.path)
        if self.member is not None:
            label += ":" + shorten(self.name.partition(f"{self.path.name}/")[2], 200)
        return " ".join(label.split())

    @property
    def is_pdf(self) -> bool:
        return self.name.lower().endswith(".pdf")

    def read(self) -> bytes:
        if self.member is None:
            return read_bytes(self.path, limits.PDF_BYTES)
        try:
            with zipfile.ZipFile(self.path) as archive:
                entry = archive.infolist()[self.member]
                limits.check(entry.file_size, limits.PDF_BYTES, "bytes for such a file")
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    # zipfile unpacks the other methods with no bound on memory.
                    raise ReportError("it is packed by an unusual method; unpack the zip first")
                with archive.open(entry) as file:
                    return file.read(entry.file_size)
        except ReportError:
            raise
        except Exception as error:  # zipfile and zlib raise all kinds
            raise ReportError(f"it cannot be unpacked: {shorten(str(error))}") from error


@dataclass(frozen=True)
class Contents:
    """What grading needs of a PDF that opens."""

    digest: str
    has_record: bool = False
    fault: str = ""  # of a record that is there and cannot be read
    id: str = ""
    authors: tuple[str, ...] = ()
    author_ids: tuple[str, ...] = ()
    params: dict[str, Any] = field(default_factory=dict)
    results: dict[str, Any] = field(default_factory=dict)
    work: str = ""  # a hash of the seed and the results, which twins share
    results_left_out: bool = False
    seed: int | None = None
    is_trusted: bool = True  # If not, no mark is drafted from it, and a notice must say why.
    doubts: dict[str, str] = field(default_factory=dict)  # why a check that passes earns nothing


def find_uploads(
    paths: Sequence[Path], skip: Collection[Path]
) -> tuple[list[Upload], dict[str, str]]:
    """Every file, and what is wrong with each zip that gives none. Folders omit `skip`."""
    files: dict[Path, Upload] = {}
    for path in paths:
        if not path.exists():
            raise ReportError("there is no such file or folder", Place(str(path)))
        if not path.is_dir():
            files.setdefault(path.resolve(), Upload(path, f"{path.parent.name}/{path.name}"))
            continue
        for file in sorted(path.rglob("*")):
            name = file.relative_to(path).as_posix()
            if file.is_file() and not _is_system_file(name) and file.resolve() not in skip:
                files.setdefault(file.resolve(), Upload(file, f"{path.name}/{name}"))
    uploads = []
    faults = {}
    for upload in files.values():
        if upload.path.suffix.lower() != ".zip":
            uploads.append(upload)
            continue
        try:
            uploads += list(_members(upload))
        except ReportError as error:
            faults[upload.label] = error.faults[0].message
    return uploads, faults


def _members(upload: Upload) -> Iterator[Upload]:
    try:
        entries = _entries(upload.path)
    except Exception as error:  # zipfile raises all kinds on a damaged file
        raise ReportError(f"this zip is damaged: {shorten(str(error))}") from error
    limits.check(len(entries), limits.ZIP_FILES, "files in a zip")
    limits.check(sum(entry.file_size for entry in entries), limits.ZIP_BYTES, "bytes in a zip")
    for position, entry in enumerate(entries):
        name = entry.filename.replace("\\", "/")
        if not name.endswith("/") and not _is_system_file(name):
            yield Upload(upload.path, f"{upload.name}/{name}", position)


def _entries(path: Path) -> list[zipfile.ZipInfo]:
    """macOS writes names in UTF-8 and does not say so. Windows writes them in a DOS code page."""
    try:
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        archive = zipfile.ZipFile(path)
    with archive:
        return archive.infolist()


def _is_system_file(name: str) -> bool:
    """Hidden files, and what macOS and Windows add to a folder or a zip."""
    *folders, file = name.split("/")
    return file.startswith(".") or file in ("Thumbs.db", "desktop.ini") or "__MACOSX" in folders


def read_upload(upload: Upload) -> Contents:
    """Runs in a worker, so that a file that hangs or crashes a reader costs only itself."""
    data = upload.read()
    with closing(open_pdf(data)) as document:
        try:
            record = _record_in(document)
        except ReportError as error:
            return Contents(digest(data), fault=error.faults[0].message)
    if not record:
        return Contents(digest(data))
    state = checksum_state(data)
    is_changed = state == "changed" or (state == "missing" and record.has_checksum)
    return replace(contents_of(digest(data), record), is_trusted=not is_changed)


def _record_in(document: Any) -> Record | None:
    """Use PDFium, since pypdf takes a third of a second to reach a tagged report's attachments."""
    import pypdfium2

    from reroll.source.submission import read_record

    try:
        files = [document.get_attachment(index) for index in range(document.count_attachments())]
        records = [file for file in files if file.get_name() == NAME]
        if not records:
            return None
        if len(records) > 1:
            raise ReportError("it has more than one record")
        data = records[0].get_data()
    except (pypdfium2.PdfiumError, UnicodeError):
        raise ReportError("the record is damaged") from None
    limits.check(len(data), limits.RECORD_BYTES, "bytes in a record")
    return read_record(bytes(data), Place(NAME))


def contents_of(file_digest: str, record: Record) -> Contents:
    work = json.dumps([record.seed, record.results], sort_keys=True)
    authors = record.cover.get("author", [])
    ids = record.cover.get("author_ids", [])
    return Contents(
        file_digest,
        has_record=True,
        id=shorten(str(record.cover.get("id", "")).strip(), 200),
        authors=(authors,) if isinstance(authors, str) else tuple(authors[:100]),
        author_ids=(ids,) if isinstance(ids, str) else tuple(ids[:100]),
        params=record.params,
        results=record.results,
        work=digest(work.encode()) if record.results else "",
        results_left_out=record.results_left_out,
        seed=record.seed,
    )


def open_pdf(data: bytes) -> Any:
    import pypdfium2

    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise ReportError("it is locked with a password") from None
        raise ReportError("it is damaged, or is not a PDF") from None
