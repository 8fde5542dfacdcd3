"""Keep a result, a figure or a document's chunks, until anything that it could depend on changes.

The key holds what can be known beforehand: code, data in reach, arguments and the seed. The entry
holds what was seen as it ran, such as files, which is checked before it is used. A step that
changes anything but its own value is not kept, since skipping it would change the later ones.
"""

import ast
import os
import pickle
import random
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from reroll.caching import store, surroundings
from reroll.caching.fingerprints import Fingerprint, Unknowable, fingerprint, stored_in
from reroll.compute import provenance
from reroll.compute.failures import CHUNK_FILE
from reroll.compute.provenance import Notes
from reroll.processes import recording
from reroll.processes.footprints import ENTRY, FILE, Footprint, is_lasting, state_of, still_hold
from reroll.source.job import Job
from reroll.stats import cautions
from reroll.text.decoding import decode

T = TypeVar("T")

BYTES_A_SECOND = 200_000_000  # what is made faster than this is not worth reading back
_ARITHMETIC = {
    "builtins", "math", "fractions", "decimal", "itertools", "functools", "operator", "collections",
    "dataclasses", "typing", "reroll",
}  # fmt: skip
_UNCHANGING = (int, float, complex, str, bytes, Fraction, Decimal, np.generic, type(None))


@dataclass(frozen=True)
class _Entry:
    value: bytes  # pickled
    footprint: Footprint
    left: dict[str, str]  # the facts of the files that it wrote
    notes: Notes
    cautions: list[tuple[str, str, list[provenance.Line]]]  # a message, a hint and the stack


@dataclass(frozen=True)
class _Run:
    value: Any
    footprint: Footprint
    notes: Notes
    cautions: list[cautions.Caution]


class Keeper:
    def __init__(self, job: Job, loading: Footprint) -> None:
        """`loading` is the footprint of the simulation's top level."""
        self.job = job
        self.loading = loading
        self.memos_as_data: set[int] = set()
        # A process that one step started may go on to work for the next.
        self.has_started_a_program = loading.unknown == recording.ANOTHER_PROGRAM

    def kept(self, inputs: object, shared: object, run: Callable[[], T], code: str = "") -> T:
        """What `run` gives. It can reach `shared`, which outlasts it, and `inputs`, which do not.

        `code` is any that it runs from text.
        """
        cache = store.current.get()
        if cache is None or self.has_started_a_program:
            return run()
        try:
            before = self._fingerprint(shared)
            given = self._fingerprint((inputs, self._setting))
        except Unknowable:
            self.memos_as_data.update(map(id, self._memos()))
            unkept: T = self._run(run).value
            return unkept
        key = before.digest + given.digest + self._sources_in_reach(before)
        entry = cache.get(key)
        if entry and (recalled := self._recall(entry)):
            value: T = recalled[0]
            return value
        misses = [memo.cache_info().misses for memo in before.memos]
        generators = _global_generators() if before.memos else None
        started = time.perf_counter()
        ran = self._run(run)
        value, footprint, notes = ran.value, ran.footprint, ran.notes
        seconds = time.perf_counter() - started
        for memo, earlier in zip(before.memos, misses, strict=True):
            if memo.cache_info().misses != earlier:
                took_nothing_in = not footprint.facts and generators == _global_generators()
                if not _is_harmless(memo, took_nothing_in):
                    self.memos_as_data.add(id(memo))
        used = before.words | given.words | surroundings.words_in(code)
        imported = provenance.imported_so_far()
        if footprint.unknown or notes.is_unseeded or surroundings.is_fleeting(used, imported):
            return value
        if self._is_unchanged(shared, before) and (pickled := _pickled(value, seconds)):
            said = [(each.message, each.hint, self._lines_of(each.stack)) for each in ran.cautions]
            lasting = replace(footprint, facts=footprint.lasting_facts())
            cache.put(key, _Entry(pickled, lasting, _left_by(footprint), notes, said))
        return value

    def _run(self, run: Callable[[], object]) -> _Run:
        with (
            recording.recording(Footprint()) as footprint,
            provenance.apart(self.job) as heard,
            cautions.collecting() as said,
        ):
            value = run()
        cautions.repeat(said)
        if footprint.unknown == recording.ANOTHER_PROGRAM:
            self.has_started_a_program = True
        return _Run(value, footprint, heard.notes(), said)

    def _lines_of(self, stack: traceback.StackSummary) -> list[provenance.Line]:
        frames = [
            frame
            for frame in stack
            if frame.filename in self.job.modules or CHUNK_FILE.fullmatch(frame.filename)
        ]
        return [provenance.line_at(self.job, frame.filename, frame.lineno or 1) for frame in frames]

    def _recall(self, entry: _Entry) -> tuple[Any] | None:
        if not still_hold(entry.footprint.facts) or not still_hold(entry.left):
            return None
        try:
            value = pickle.loads(entry.value)
        except Exception:  # unpickling raises all kinds
            return None
        said = []
        for message, hint, lines in entry.cautions:
            frames = [
                traceback.FrameSummary(line.file, provenance.number_of(self.job, line), "")
                for line in lines
            ]
            if not all(frame.lineno for frame in frames):
                return None
            said.append(cautions.Caution(message, hint, traceback.StackSummary.from_list(frames)))
        if not provenance.replay(entry.notes):
            return None
        cautions.repeat(said)
        recording.include(entry.footprint)
        return (value,)

    def _fingerprint(self, values: object) -> Fingerprint:
        settings = surroundings.library_settings()
        return fingerprint(values, settings, memos_as_data=self.memos_as_data)

    def _is_unchanged(self, shared: object, before: Fingerprint) -> bool:
        try:
            return self._fingerprint(shared).digest == before.digest
        except Unknowable:
            return False

    def _sources_in_reach(self, reached: Fingerprint) -> str:
        """The text of the modules that the code may import as it runs."""
        job = self.job
        local = [name for name in job.modules if name != job.simulation]
        parts = {f"import {part}" for name in local for part in name.removesuffix(".py").split("/")}
        if reached.looks_around:
            return repr([job.files[name] for name in job.modules])
        return repr([job.files[name] for name in local]) if parts & reached.words else ""

    def _modules(self) -> dict[str, dict[str, Any]]:
        """The namespace of each of the job's modules that has run, by its file."""
        found: dict[str, dict[str, Any]] = {}
        for module in list(sys.modules.values()):
            file = str(getattr(module, "__dict__", {}).get("__file__")).replace(os.sep, "/")
            found |= {name: vars(module) for name in self.job.modules if file.endswith(f"/{name}")}
        return found

    def _memos(self) -> list[Any]:
        members = [each for names in self._modules().values() for each in names.values()]
        return [member for member in members if hasattr(member, "cache_info")]

    @cached_property
    def _setting(self) -> object:
        """What every step depends on: the seed, and what the modules' top levels did."""
        job, namespaces = self.job, self._modules()
        statements, functions = [], []
        for name in job.modules:
            for statement in surroundings.active_statements(decode(job.files[name], name)):
                statements.append(ast.dump(statement))
                for node in ast.walk(statement):
                    named = namespaces.get(name, {}).get(getattr(node, "id", ""))
                    if isinstance(named, FunctionType):
                        functions.append(named)
        facts = {
            fact: state
            for fact, state in self.loading.lasting_facts().items()
            if fact.startswith(FILE)
        }
        return str(job.root), job.folder, job.seed, job.modules, statements, functions, facts


def _global_generators() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


def _is_harmless(memo: Any, took_nothing_in: bool) -> bool:
    """Whether it holds what it would have, whichever step had asked first.

    That is sure if the step read no file and drew nothing, or if the memo only does arithmetic.
    """
    stored = stored_in(memo)
    if not _cannot_change(stored, own_levels=2):
        return False
    try:
        return took_nothing_in or fingerprint(memo, stored).libraries <= _ARITHMETIC
    except Unknowable:
        return False


def _cannot_change(value: Any, own_levels: int) -> bool:
    """The first levels are the memo's own containers."""
    if own_levels and isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return all(_cannot_change(item, own_levels - 1) for item in items)
    if isinstance(value, tuple | frozenset):
        return all(_cannot_change(item, 0) for item in value)
    return isinstance(value, _UNCHANGING) or type(value) is object


def _pickled(value: object, seconds: float) -> bytes | None:
    """None unless it comes back just as it is; a set, for one, may change its order."""
    try:
        pickled = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        if len(pickled) > 1_000_000 + seconds * BYTES_A_SECOND:
            return None
        is_faithful = fingerprint(pickle.loads(pickled)).digest == fingerprint(value).digest
    except Exception:  # pickling raises all kinds
        return None
    return pickled if is_faithful else None


def _left_by(footprint: Footprint) -> dict[str, str]:
    paths = filter(is_lasting, footprint.written)
    facts = [f"{ENTRY if path in footprint.appended else FILE}:{path}" for path in paths]
    return {fact: state_of(fact) for fact in facts}
