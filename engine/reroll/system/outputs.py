"""reroll replaces only what it wrote and nobody has changed. Anything else is moved aside.

Equal sources give equal bytes in any folder, so a file cannot say which folder its source is in.
A receipt says that. It is kept in the user's own folder, and without it the checksum decides.
"""

import hashlib
import json
import mimetypes
import os
import stat
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from reroll.errors import Fault, Place, UsageError
from reroll.system import paths
from reroll.system.checksums import checksum_state, have_one_origin
from reroll.system.files import is_device, write_whole

RECEIPTS_PER_FOLDER = 100  # there are 256 folders, and the oldest receipts go first

# The kinds of file that a report's author has about, and Python's own table lacks.
_MORE_KINDS = """
    .md .markdown .qmd .rmd .ipynb .yaml .yml .toml .r .rds .rdata .bib .csl .typ .docx .dotx .xlsx
    .xlsm .pptx .odt .ods .odp .rtf .epub .webp .parquet .feather .npy .npz .pkl .mat .db .sqlite
    .sql .dat .gz .7z .rst .log .ini
"""


def check_output(path: Path, suffix: str, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse a path that is an input, or is named as another kind of file than `suffix` is."""
    if is_device(path):
        return
    check_not_input(path, inputs)
    own = (".html", ".htm") if suffix == ".html" else (suffix,)
    for named in (path, Path(os.path.realpath(path))):
        if named.suffix.lower() not in own and _names_a_kind(named.suffix.lower()):
            message = (
                f"the output is a {suffix} file, and cannot be written to a {named.suffix} file"
            )
            raise UsageError(message, Place(str(path)), f"give a name that ends in {suffix}")


def check_not_input(path: Path, inputs: Iterable[Path | None]) -> None:
    real = os.path.realpath(path)
    if any(source and paths.is_same_file(real, source) for source in inputs):
        message = "the output would replace a source"
        raise UsageError(message, Place(str(path)), "choose another name for the output")


def _names_a_kind(suffix: str) -> bool:
    """The end of `report.v2` does not. A new table ignores what this machine has registered."""
    if not suffix:
        return False
    return suffix in _MORE_KINDS.split() or suffix in mimetypes.MimeTypes().types_map[True]


def write_output(
    path: Path, data: bytes, source: Path | None = None, known: Collection[str] = ()
) -> list[Fault]:
    """Write a file whole. If another had to be moved aside, gives the line for the user.

    With `source`, the output of any other source is moved aside too. `known` has the SHA-256 of
    files that the caller knows it wrote, for kinds that can hold no checksum, such as CSV.
    """
    if is_device(path):
        write_whole(path, data)
        return []
    real = Path(os.path.realpath(path))
    reason = ""

    def must_keep_old() -> bool:
        nonlocal reason
        reason = _reason_to_keep(real, data, source, known)
        return bool(reason)

    backup = write_whole(real, data, must_keep_old)
    _write_receipt(real, data, source)
    if not backup:
        return []
    shown = backup if os.path.islink(path) else backup.name
    return [Fault(f"moved the file that was here to {shown}, as {reason}", Place(str(path)))]


def _is_ours(path: Path, data: bytes, known: Collection[str]) -> bool:
    if checksum_state(data) == "intact" or _digest(data) in known:
        return True
    return _source_in_receipt(path, data) is not None


def _reason_to_keep(path: Path, new: bytes, source: Path | None, known: Collection[str]) -> str:
    """Why the old file needs a backup. Empty if replacing it would lose nothing."""
    if not path.is_file():
        return ""
    try:
        old = path.read_bytes()
    except OSError:
        return "it cannot be read"
    if not old or old == new:
        return ""
    if not _is_ours(path, old, known):
        if checksum_state(old) == "changed":
            return "it was changed after reroll wrote it"
        return "it may hold changes, or be another program's"
    if not path.stat().st_mode & stat.S_IWUSR:
        return "it is read-only"
    if source and _is_of_another_source(path, old, new, source):
        return "it was built from another source"
    return ""


def _is_of_another_source(path: Path, old: bytes, new: bytes, source: Path) -> bool:
    if noted := _source_in_receipt(path, old):
        return not paths.is_same_file(noted, source)
    return checksum_state(old) == "intact" and not have_one_origin(old, new)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _receipt(path: Path) -> Path:
    """A disk may ignore case. If it does not, the receipt's digest tells two such files apart."""
    import platformdirs

    name = _digest(os.fsencode(str(path).casefold()))
    folder = platformdirs.user_state_path("reroll", appauthor=False)
    return folder / "outputs" / name[:2] / name[2:32]


def _source_in_receipt(path: Path, data: bytes) -> str | None:
    """None unless reroll wrote these very bytes there. Empty if they had no one source."""
    try:
        digest, source = json.loads(_receipt(path).read_bytes())
    except (OSError, ValueError, TypeError):
        return None
    return str(source) if digest == _digest(data) else None


def _write_receipt(path: Path, data: bytes, source: Path | None) -> None:
    receipt = _receipt(path)
    text = json.dumps([_digest(data), os.path.realpath(source) if source else ""])
    with suppress(OSError):  # A build must work where the user's folder cannot be written.
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.write_text(text, encoding="ascii")
        for old in sorted(receipt.parent.iterdir(), key=os.path.getmtime)[:-RECEIPTS_PER_FOLDER]:
            old.unlink()
