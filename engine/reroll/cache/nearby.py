"""The files that a C library may have read. Python cannot tell, so all near ones count."""

import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from reroll import limits
from reroll.cache import Stamps
from reroll.cache.code import Code
from reroll.cache.modules import chunk_texts, code_texts
from reroll.source.config.scalars import resolve
from reroll.source.job import Job

# Reports, their text and code, and editors' backups. These count only if the code names them.
_NOT_DATA = re.compile(
    r"(?i)[.#].*|.*~|.*\.backup-\d+\.\w+|.*-backups|__pycache__|node_modules"
    r"|.*\.(pdf|docx|html?|md|markdown|qmd|rmd|ipynb|ya?ml|py|css|bib|csl|log)"
)
# A folder with one of these holds a batch's or a grader's outputs, or installed libraries.
_MARKS_OF_OUTPUT = {".reroll-written.jsonl", ".reroll-batch.jsonl", ".reroll-grade.jsonl"}
_MARKS_OF_LIBRARIES = {"pyvenv.cfg", "conda-meta"}
_LONGEST_PATH = 1_000


def nearby_files(job: Job, code: Code, skip: Iterable[Path] = ()) -> Stamps | None:
    """The files in the code's folder and at any path written in the code. None if too many."""
    folders = {str(job.root / job.folder)}
    data = [str(job.root / name) for name in job.data]
    params = _strings_in([resolve(value) for value in job.params.values()])
    waiting = sorted({*folders, *data, *_paths_among(job, {*code.strings(), *params})})
    seen = {os.path.realpath(path) for path in skip}
    skipped = {os.path.abspath(path) for path in skip} | seen
    stamps: Stamps = {}
    for path in waiting:  # The loop adds each folder's contents to this list.
        if len(waiting) > limits.CACHE_FILES:
            return None
        with suppress(OSError):
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode) and path not in skipped and not _is_our_log(status):
                facts = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
                stamps[path] = repr(facts)
            elif stat.S_ISDIR(status.st_mode) and (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                waiting += _inside(path, is_home=path in folders)
            if os.path.islink(path):
                stamps[path] = f"{stamps.get(path)} {os.readlink(path)}"
    return stamps


def all_nearby_files(job: Job, skip: Iterable[Path] = ()) -> Stamps | None:
    return nearby_files(job, Code(code_texts(job) | chunk_texts(job)), list(skip))


def spell_ahead(job: Job) -> None:
    """Work out the paths that the code's strings could spell, for forks to inherit."""
    list(_paths_among(job, Code(code_texts(job) | chunk_texts(job)).strings()))


def nearby_digest(job: Job, skip: Iterable[Path] = ()) -> str | None:
    stamps = all_nearby_files(job, skip)
    return None if stamps is None else hashlib.sha256(ascii(stamps).encode()).hexdigest()


def _inside(folder: str, is_home: bool) -> list[str]:
    names = os.listdir(folder)
    if not is_home and (_MARKS_OF_OUTPUT | _MARKS_OF_LIBRARIES) & set(names):
        return []
    if _MARKS_OF_OUTPUT & set(names):
        names = [name for name in names if name != "index.csv" and not name.endswith(".zip")]
    return [os.path.join(folder, name) for name in sorted(names) if not _NOT_DATA.fullmatch(name)]


def _is_our_log(status: os.stat_result) -> bool:
    """As in `reroll watch 2> said.txt`, which would otherwise set off builds for ever."""
    with suppress(OSError):
        return any(os.path.samestat(status, os.fstat(stream)) for stream in (1, 2))
    return False


def _paths_among(job: Job, strings: set[str]) -> Iterator[str]:
    """The strings that are paths. A pattern, such as "../runs/*.h5", stands for its folder."""
    folders = {os.path.dirname(name) for name in (job.source, *job.modules)} | {""}
    bases = tuple(os.path.abspath(job.root / folder) for folder in folders)
    variables = {os.environ.get(text, "") for text in strings if re.fullmatch(r"\w+", text, re.A)}
    for text in strings | (variables - {os.path.expanduser("~")}):
        if len(text) <= _LONGEST_PATH and text.isprintable():
            text = os.path.expanduser(text) if text.startswith("~/") else text
            for paths in _spelled_by(text, bases):
                yield from islice(filter(os.path.lexists, paths), 1)


@lru_cache(maxsize=4096)  # each step asks about the same strings
def _spelled_by(text: str, bases: tuple[str, ...]) -> list[list[str]]:
    """From each base: the text as a path, and then its folder."""
    folder = os.path.dirname(re.split(r"[*?{%]", text)[0])
    # "/" and ".." by themselves are far more often text than folders of data.
    names = [name for name in (text, folder) if re.search(r"\w", name)]
    return [[os.path.abspath(os.path.join(base, name)) for name in names] for base in bases]


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)
