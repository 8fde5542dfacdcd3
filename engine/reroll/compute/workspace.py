"""Set up the folder, imports and settings for a job's code, and restore them afterwards."""

import ast
import decimal
import linecache
import os
import posixpath
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from reroll.compute.claim_calls import ClaimCalls
from reroll.compute.python.spawning import definitions_sent_to_new_processes
from reroll.errors import faults_under
from reroll.source.job import Job, file_digest
from reroll.source.sources import IMAGES
from reroll.stats.streams import globals_restored
from reroll.stats.unseeded import unseeded_from
from reroll.system import paths
from reroll.system.footprints import FILE, Footprint
from reroll.system.libraries import LIBRARIES
from reroll.system.recording import recording
from reroll.text.decoding import decode

SIMULATION = "simulation"  # the name of its module, whatever its file is called


@dataclass
class Workspace:
    """The folder that holds a job's files, and which files in it the code has opened."""

    root: Path
    footprint: Footprint = field(default_factory=Footprint)

    def __post_init__(self) -> None:
        # The system names the current folder without its links: on macOS, /var is /private/var.
        self.real_root = Path(os.path.realpath(self.root))

    @property
    def read(self) -> set[str]:
        return self._names(map(str, self.footprint.paths(FILE)))

    @property
    def written(self) -> set[str]:
        return self._names(self.footprint.written)

    def _names(self, files: Iterable[str]) -> set[str]:
        """Names are relative to the root. Files outside it and hidden files are left out."""
        names = set()
        for file in files:
            for root in (self.root, self.real_root):
                name = paths.name_from(root, file) if paths.is_inside(root, file) else None
                if name and not re.search(r"/\.\w", f"/{name}"):
                    names.add(name)
        return names

    def unlisted(self, job: Job) -> dict[str, str]:
        names = sorted(self.read - self.written - job.files.keys())
        return {name: state for name in names if (state := file_digest(self.root / name))}

    def saved_images(self) -> dict[str, bytes]:
        saved = {
            name: self.root / name for name in self.written if re.search(rf"(?i)\.{IMAGES}$", name)
        }
        return {name: path.read_bytes() for name, path in saved.items() if path.is_file()}


def _is_in_a_library(path: str) -> bool:
    return any(paths.is_inside(folder, path) for folder in LIBRARIES)


@contextmanager
def workspace(job: Job) -> Iterator[Workspace]:
    with faults_under(job.root), ExitStack() as stack:
        root = job.root
        if job.detached:
            root = Path(
                stack.enter_context(
                    tempfile.TemporaryDirectory(prefix="reroll-", ignore_cleanup_errors=True)
                )
            ).resolve()
            for name, data in job.files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(data)
            for name, file in job.large_files.items():
                file.link_from(root / name)
        stack.enter_context(chdir(root / job.folder))
        stack.enter_context(globals_restored())
        stack.enter_context(unseeded_from(job.seed, "<template>"))  # other steps have their own
        stack.enter_context(np.printoptions(legacy="1.25"))  # 0.5, not np.float64(0.5)
        stack.enter_context(np.errstate())
        stack.enter_context(decimal.localcontext())
        stack.enter_context(_local_imports(job, root))
        stack.enter_context(definitions_sent_to_new_processes(SIMULATION, "__main__"))
        yield Workspace(root, stack.enter_context(recording(Footprint())))


def compile_file(job: Job, name: str) -> CodeType:
    """Compile under the file's name in the job, so that no path of this machine is in a frame."""
    text = decode(job.files[name], name)
    remember_source(name, text)
    return _compiled(text, name)


@lru_cache(maxsize=32)  # An answer key loads the same file under hundreds of seeds.
def _compiled(text: str, name: str) -> CodeType:
    tree = ast.parse(text, name)
    if "claim" in text:
        ClaimCalls().visit(tree)
    return compile(tree, name, "exec", dont_inherit=True)


def remember_source(name: str, text: str) -> None:
    """Let `inspect.getsource` find code that was compiled under this name."""
    linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)


class _JobImporter(SourceLoader):
    """Imports local modules from the job's own bytes, never from a stale .pyc."""

    def __init__(self, job: Job, root: Path, folders: list[str]) -> None:
        self.job, self.root, self.folders = job, root, folders
        self.names: dict[str, str] = {}

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for folder in self.folders:
            stem = posixpath.join(folder, *fullname.split("."))
            for name in (f"{stem}/__init__.py", f"{stem}.py"):
                if name in self.job.modules and name != self.job.simulation:
                    self.names[fullname] = name
                    return spec_from_loader(fullname, self)
        return None

    def get_filename(self, fullname: str) -> str:
        return str(self.root / self.names[fullname])

    def get_data(self, path: str) -> bytes:
        return Path(path).read_bytes()

    def exec_module(self, module: ModuleType) -> None:
        cloudpickle.register_pickle_by_value(module)  # a worker for `trials` has no such file
        with unseeded_from(self.job.seed, f"<module {module.__name__}>"):
            exec(compile_file(self.job, self.names[module.__name__]), vars(module))


@contextmanager
def _local_imports(job: Job, root: Path) -> Iterator[None]:
    folders = [posixpath.dirname(name) for name in (job.simulation, job.source) if name]
    importer = _JobImporter(job, root, folders)
    path, before = list(sys.path), set(sys.modules)
    sys.meta_path.insert(0, importer)
    sys.path += [str(root / folder) for folder in folders]  # for imports that are made by name
    try:
        yield
    finally:
        sys.meta_path.remove(importer)
        for name in sys.modules.keys() - before:
            if _is_local(sys.modules[name], root):
                if name in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.unregister_pickle_by_value(sys.modules[name])
                del sys.modules[name]
        for entry in sys.path[len(path) :]:
            sys.path_importer_cache.pop(entry, None)
        sys.path[:] = path


def _is_local(module: Any, root: Path) -> bool:
    attributes = getattr(module, "__dict__", {})
    home = str(attributes.get("__file__") or next(iter(attributes.get("__path__", ())), ""))
    home = os.path.abspath(home) if home else ""
    return paths.is_inside(root, home) and not _is_in_a_library(home)
