"""Gather the files that a report is made of, so that no later stage needs the disk."""

import ast
import fnmatch
import glob
import hashlib
import os
import posixpath
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from reroll import limits
from reroll.errors import Place, ReportError, nearest
from reroll.system.paths import is_absolute
from reroll.text.decoding import decode, read_bytes
from reroll.text.scanner import link_targets

EXTERNAL = "external"
IMAGES = "(?:png|jpe?g|svg|gif|webp)"
WEB_ADDRESS = r"\w\w+:|//"  # a single letter is a drive


class OutsideRoot(Exception):
    """A file lies above the folder that was taken for the project's root."""


@dataclass(frozen=True)
class LargeFile:
    """A data file that is too big to hold in memory or to attach. It stays where it is."""

    path: Path
    digest: str

    def link_from(self, target: Path) -> None:
        """Make it readable at another path, for code that runs in a scratch folder."""
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            target.symlink_to(self.path.absolute())
        except OSError:  # Windows lets few users make links
            shutil.copyfile(self.path, target)


def locate(reference: str, holder: str) -> str:
    """The name, from the root, of the file that `holder` refers to."""
    reference = reference.replace("\\", "/")
    if is_absolute(reference):  # the name must not tell of the user's machine
        folder, file = posixpath.split(reference)
        if not folder:  # C:data.csv
            folder, file = os.path.splitdrive(file)
        return f"{EXTERNAL}/{hashlib.sha256(folder.encode()).hexdigest()[:8]}/{file}"
    return posixpath.normpath(posixpath.join(posixpath.dirname(holder), reference))


class Sources:
    """The files read so far. `given` ones are taken as they are, in place of the disk's."""

    def __init__(self, root: Path, given: Mapping[str, bytes], wanted: set[Path]) -> None:
        self.root, self.given = root, given
        self.wanted = wanted  # every path looked at, found or not, for `watch`
        self.files: dict[str, bytes] = {}
        self.large_files: dict[str, LargeFile] = {}

    def find(self, reference: str, holder: str, limit: int = limits.DOCUMENT_BYTES) -> str | None:
        """Gather a file if it exists, and give its name."""
        name = locate(reference, holder)
        if name in self.files:
            return name
        if name in self.given:
            self.files[name] = self.given[name]
            return name
        path = self._path(reference, name)
        self.wanted.add(path)
        if not _is_file(path):
            return None
        if name.startswith("../"):
            raise OutsideRoot
        self.files[name] = read_bytes(path, limit)
        total = sum(map(len, self.files.values()))
        limits.check(total, limits.SOURCES_BYTES, "bytes in all of a report's files", Place(name))
        return name

    def require(self, reference: str, holder: str, place: Place) -> str:
        if name := self.find(reference, holder):
            return name
        path = self._path(reference, locate(reference, holder))
        hint = f"paths are relative to {posixpath.basename(holder)}"
        if is_absolute(reference):
            hint = "keep the file with the project, and give a relative path"
        if meant := nearest(path.name, [Path(p).name for p in _glob(path.parent, "*")]):
            hint = f"did you mean `{meant}`?"
        raise ReportError(f"there is no file `{reference}`", place, hint)

    def require_matching(self, pattern: str, holder: str, place: Place) -> list[str]:
        """Gather data files, and give their names. Those that are too big are only hashed."""
        if "*" not in pattern:
            is_large = self._hash_if_large(pattern, holder)
            return [] if is_large else [self.require(pattern, holder, place)]
        folder = self.root / posixpath.dirname(holder)
        self.wanted.add(self._path(pattern, locate(pattern, holder)))
        matches = _glob(folder, pattern)
        found = [self.find(m, holder) for m in matches if not self._hash_if_large(m, holder)]
        given = [self.find(n, "") for n in fnmatch.filter(self.given, locate(pattern, holder))]
        names = sorted({name for name in found + given if name})
        if not names and len(found) == len(matches):
            raise ReportError(f"no file matches `{pattern}`", place)
        return names

    def _hash_if_large(self, reference: str, holder: str) -> bool:
        name = locate(reference, holder)
        path = self._path(reference, name)
        if name in self.files or name in self.given or not _is_file(path):
            return False
        room = limits.SOURCES_BYTES - sum(map(len, self.files.values()))
        if path.stat().st_size <= min(room, limits.DOCUMENT_BYTES):
            return False
        self.wanted.add(path)
        if name.startswith("../"):
            raise OutsideRoot
        try:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise ReportError(f"cannot be read: {error.strerror}", Place(str(path))) from error
        self.large_files[name] = LargeFile(path, digest)
        return True

    def text(self, name: str) -> str:
        return decode(self.files[name], name)

    def gather_images(self, text: str, *holders: str) -> None:
        """Gather what Markdown, HTML, LaTeX or CSS may show. A missing one is reported on use."""
        references = [t for t in link_targets(text) if re.search(rf"(?i)\.{IMAGES}$", t)]
        references += ["".join(match.groups("")).strip() for match in _IMAGE.finditer(text)]
        for reference in references:
            if not re.match(WEB_ADDRESS, reference):
                for holder in holders:
                    for spelling in spellings(reference):
                        self.find(spelling, holder)

    def gather_modules(self, code: str, holder: str, folder: str) -> list[str]:
        """Gather the modules that code imports from `folder`, and those that they import."""
        found: list[str] = []
        for module in _imports(code, posixpath.relpath(posixpath.dirname(holder) or ".", folder)):
            stem = posixpath.join(folder, *module.split("."))
            for candidate in (f"{stem}.py", f"{stem}/__init__.py"):
                is_new = posixpath.normpath(candidate) not in self.files
                if is_new and (name := self.find(candidate, "")):
                    found += [name, *self.gather_modules(self.text(name), name, folder)]
        return found

    def _path(self, reference: str, name: str) -> Path:
        if is_absolute(reference):
            return Path(reference.replace("\\", "/")).expanduser()
        return Path(os.path.normpath(self.root / name))


_IMAGE = re.compile(
    rf"""!\[[^\n]{{,500}}?\]\(<?([^()\n]{{1,500}}?\.pdf)(?=>?\)|\s+["'])
      | ^\ {{0,3}}\[[^\]\n]+\]:\ *(\S+\.{IMAGES})
      | \bsrc\s*=\s*["']?([^"'>\n]{{1,500}}?\.{IMAGES})
      | \\includegraphics(?:\[[^\]\n]*\])?\{{([^}}\n]+)\}}
      | \burl\(\s*["']?([^"')\n]+\.(?:{IMAGES}|[ot]tf|woff2?))
      | @import\s+(?:url\()?["']?([^"')\n]+\.css)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)


def spellings(reference: str) -> list[str]:
    """The files that an image's address may mean. LaTeX lets the suffix be left out."""
    suffixes = [""] if PurePosixPath(reference).suffix else [".png", ".jpg", ".svg", ".pdf"]
    names = [reference, unquote(reference)]
    if re.match(r"\\\w", names[-1]):  # Markdown reads the start of \\server\share as one backslash
        names.append("\\" + names[-1])
    return [name + suffix for name in names for suffix in suffixes]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):  # a name that the system cannot hold
        return False


def _glob(folder: Path, pattern: str) -> list[str]:
    return sorted(glob.glob(pattern.replace("\\", "/"), root_dir=folder, recursive=True))


@lru_cache(maxsize=64)  # a preview asks again at each save
def _imports(code: str, package: str) -> tuple[str, ...]:
    """Every dotted name that an import statement could load, with its parents."""
    try:
        tree = ast.parse(re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()  # running it reports the error at its line
    paths: list[list[str]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            paths += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = PurePosixPath(package).parts
            base = list(parents[: len(parents) + 1 - node.level]) if node.level else []
            base += node.module.split(".") if node.module else []
            paths += [[*base, alias.name] for alias in node.names]
    names = [".".join(path[: end + 1]) for path in paths for end in range(len(path))]
    return tuple(dict.fromkeys(names))
