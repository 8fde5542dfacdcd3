"""Replace a file with a whole new one, or not at all."""

import fcntl
import glob
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from reroll.errors import Place, ReportError


def write_whole(path: Path, data: bytes) -> None:
    path = Path(os.path.realpath(path))
    stem = f".{path.name[:40]}."
    partial = path.with_name(f"{stem}{secrets.token_hex(4)}.reroll")
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):  # such as /dev/stdout
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as file:
            with suppress(OSError):  # some network folders have no locks
                fcntl.flock(file, fcntl.LOCK_EX)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            partial.replace(path)
    except OSError as error:
        hint = "any old file is unchanged; make room, or choose another place with -o"
        raise ReportError(f"cannot be written: {error.strerror}", Place(str(path)), hint) from error
    finally:
        with suppress(OSError):
            partial.unlink()
    _clear_abandoned(path.parent, stem)


def _clear_abandoned(folder: Path, stem: str) -> None:
    """Remove what a killed build left. A live one holds a lock before it writes a byte."""
    for partial in folder.glob(f"{glob.escape(stem)}*.reroll"):
        with suppress(OSError), partial.open("rb") as file:
            if partial.stat().st_size or time.time() - partial.stat().st_mtime > 60:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                partial.unlink()
