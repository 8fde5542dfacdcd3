"""Cache a step until anything it could depend on changes. docs/reference/cache.md has the rules.

The key holds what is known beforehand: the code's text, its globals, the arguments and the seed.
The entry holds what was seen as it ran, such as files, which is checked before it is used. A step
that leaves anything behind but its value is not kept, since skipping it would change later ones.
"""

import decimal
import os
import random
import secrets
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from reroll import limits
from reroll.cache import Stamps, Step, drawings
from reroll.cache.code import Code
from reroll.cache.modules import chunk_texts, code_texts, external_modules
from reroll.cache.nearby import nearby_files
from reroll.cache.pickles import Snapshot, pack, unpack, variables_in
from reroll.cache.store import Store, Uncacheable
from reroll.compute import provenance
from reroll.compute.decorators import Role
from reroll.compute.drawing import Drawing
from reroll.compute.failures import CHUNK_FILE
from reroll.document.image import Image
from reroll.errors import shown_path
from reroll.source.job import Job
from reroll.stats import cautions
from reroll.system import progress, recording
from reroll.system.footprints import ENTRY, FILE, Footprint, is_lasting, name_in, state_of

T = TypeVar("T")

SLOW_SECONDS = 1.0  # A step that takes less is simply run, which can never be stale.
# The longest that hashing a step's variables may take. A figure is quick to draw again.
HASHING_SECONDS, HASHING_SECONDS_FOR_A_FIGURE = 0.5, 0.05


@dataclass(frozen=True)
class _Entry:
    value: bytes
    seconds: float
    build: str
    footprint: Footprint  # with all that the build had read by then, and what it wrote itself
    written: dict[str, str]  # the state of the files that it wrote
    nearby: Stamps
    generators: tuple[Any, Any]  # the state of the global generators afterwards
    notes: provenance.Notes
    cautions: list[tuple[str, str, list[provenance.Line]]]  # a message, a hint and the stack


@dataclass
class _Effects:
    """What a step did while it ran."""

    footprint: Footprint
    provenance: provenance.Provenance
    cautions: list[cautions.Caution]
    seconds: float = 0  # not counting the steps inside it


class StepCache:
    """The cache as one build uses it."""

    def __init__(self, store: Store, job: Job, roles: Mapping[str, Role]) -> None:
        self.store = store
        self.job = job
        self.roles = roles
        self._build = secrets.token_hex(8)
        self._build_footprint = Footprint()  # of the modules' top levels and every step
        self._obstacle = ""  # why nothing more can be kept in this build
        self._seconds_in_steps = 0.0
        self._chunks: tuple[Snapshot, Stamps, _Effects] | None = None  # as they began to run
        self._figures_shown = 0
        self._callers_modules = set(sys.modules) - {"simulation"}

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Record what the modules do as they load, since every step depends on it."""
        with self._recording() as effects:
            yield
        self._obstacle = _why_unrepeatable(effects)

    def get_or_run(self, step: Step, run: Callable[[], T]) -> T:
        obstacle = ""
        with recording.paused():
            try:
                key, before, nearby = self._key_and_inputs(step)
                if (entry := self.store.get(key)) and self._is_fresh(step, entry, nearby):
                    with suppress(Uncacheable):
                        restored: T = self._restore(step, entry, before)
                        return restored
            except Uncacheable as error:
                obstacle = str(error)
        with self._recording() as effects:
            if step.kind == "chunks" and not obstacle:
                self._chunks = before, nearby, effects
            value = run()
        with recording.paused():
            self._note_outputs()
            is_slow = effects.seconds >= slow_seconds()
            if not obstacle and (is_slow or step.kind == "figure"):
                try:
                    self._check_effects(step, effects, before)
                    data = pack(value, before, HASHING_SECONDS + effects.seconds / 10)
                    # Later steps hash the same objects in this build as in the next.
                    value = unpack(data, before)
                    self.store.put(key, self._entry(data, effects, nearby))
                except Uncacheable as error:
                    obstacle = str(error)
            if obstacle and is_slow:
                _say(f"could not keep {step.title} ({effects.seconds:.0f} s): {obstacle}")
        return value

    def get_or_draw(self, chunk: int, options: object, drawing: Drawing) -> Image:
        """A figure that this chunk shows. `options` are those of the chunks down to it."""
        self._figures_shown += 1
        with recording.paused():
            key = self._key_so_far(chunk, options)
            facts = self._build_footprint.lasting_facts()
        return drawings.get_or_draw(self.store, key, facts, drawing) if key else drawing.draw()

    def _key_so_far(self, chunk: int, options: object) -> str | None:
        """The key of the running chunks, down to this one. None if they may not repeat."""
        if not self._chunks:
            return None
        before, nearby_at_start, effects = self._chunks
        try:
            modules = code_texts(self.job) | external_modules(self._build_footprint)
        except Uncacheable:
            return None
        code = Code(modules | chunk_texts(self.job, last=chunk))
        nearby = nearby_files(self.job, code)
        if nearby is None or code.why_unrepeatable():
            return None
        if _why_unrepeatable(effects) or self._build_footprint.unknown:
            return None
        stamps = [(path, nearby_at_start.get(path)) for path in nearby]
        moment = "drawing", self._figures_shown, options
        return repr((self._key(moment, code, before), before.memos, stamps))

    def suggest_keeping(self, name: str, seconds: float) -> None:
        """Suggest keep=True the second time that a slow result has to run."""
        if seconds >= slow_seconds():
            with recording.paused():
                key = f"slow {self.job.root / self.job.source} {name}"
                if self.store.get(key):
                    advice = "if it only returns a value, mark it @result(keep=True)"
                    _say(f"ran `{name}` again ({seconds:.0f} s); {advice}")
                self.store.put(key, True)

    def _key_and_inputs(self, step: Step) -> tuple[str, Snapshot, Stamps]:
        """The key, the variables and the nearby files, before a step runs."""
        job = self.job
        code = self._code(step)
        if reason := self._obstacle or code.why_unrepeatable():
            raise Uncacheable(reason)
        before = self._snapshot(step)
        nearby = nearby_files(job, code)
        if nearby is None:
            folder = shown_path(job.root / job.folder)
            where = f"in {folder} and the folders that the code names"
            raise Uncacheable(f"there are over {limits.CACHE_FILES:,} files {where}")
        memos = None if step.kind == "alone" else before.memos
        names = step.kind, sorted(step.functions), step.options
        return repr((self._key(names, code, before), memos)), before, nearby

    def _key(self, names: object, code: Code, before: Snapshot) -> object:
        job = self.job
        written = sorted(_written_states(self._build_footprint).values())
        place = str(job.root), job.source, os.getcwd()
        data = [file.digest for file in job.large_files.values()]
        return place, job.seed, names, code.key(), before.digests, written, data

    def _code(self, step: Step, with_results: bool = False) -> Code:
        texts = code_texts(self.job) | external_modules(self._build_footprint)
        if step.kind == "chunks":
            texts |= chunk_texts(self.job)
        optional = self.roles.keys() - step.functions
        if with_results or step.kind != "alone":
            optional = {name for name in optional if self.roles[name].is_figure}
        return Code(texts, optional)

    def _snapshot(self, step: Step) -> Snapshot:
        modules = self._modules()
        variables = {
            name if module == "simulation" else f"{module}.{name}": value
            for module, namespace in modules.items()
            for name, value in variables_in(namespace).items()
        }
        variables |= {f"{name} (an argument)": value for name, value in step.arguments.items()}
        context = decimal.getcontext()
        variables["decimal's context"] = repr((context.prec, context.rounding))
        seconds = HASHING_SECONDS_FOR_A_FIGURE if step.kind == "figure" else HASHING_SECONDS
        return Snapshot(variables, modules, seconds)

    def _modules(self) -> dict[str, dict[str, Any]]:
        """The namespaces of the user's modules that have been loaded."""
        files = {str(self.job.root / name) for name in self.job.modules}
        files |= external_modules(self._build_footprint).keys()
        found = {}
        for name in sys.modules.keys() - self._callers_modules:
            module = sys.modules.get(name)
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str) and os.path.normpath(file) in files:
                found[name] = vars(module)
        return dict(sorted(found.items()))

    @contextmanager
    def _recording(self) -> Iterator[_Effects]:
        started, in_steps = time.perf_counter(), self._seconds_in_steps
        raised: list[cautions.Caution] = []
        try:
            with (
                recording.recording(self._build_footprint),
                recording.recording(Footprint()) as footprint,
                provenance.watching_step(self.job) as seen,
                cautions.collecting() as raised,
            ):
                yield (effects := _Effects(footprint, seen, raised))
        finally:  # a caution may explain an error
            cautions.repeat(raised)
        seconds = time.perf_counter() - started
        effects.seconds = seconds - (self._seconds_in_steps - in_steps)
        self._seconds_in_steps = in_steps + seconds

    def _check_effects(self, step: Step, effects: _Effects, before: Snapshot) -> None:
        # A program that one step started may go on to work for the next.
        if self._build_footprint.unknown == recording.ANOTHER_PROGRAM:
            raise Uncacheable(recording.ANOTHER_PROGRAM)
        # The step may have loaded modules that lie elsewhere.
        reason = _why_unrepeatable(effects) or self._code(step).why_unrepeatable()
        if reason := reason or effects.footprint.effect:
            raise Uncacheable(reason)
        for path in effects.footprint.written:
            if not is_lasting(path) and os.path.exists(path):
                raise Uncacheable("it leaves a temporary file")
        if not self.job.simulation and not self.job.document.tag_words:
            return  # no code comes after the chunks
        setting = self._code(step, with_results=True).library_setting()
        if step.kind == "chunks":
            setting = setting or Code(chunk_texts(self.job)).library_setting(at_top_too=True)
        if setting:
            raise Uncacheable(f"the code changes a library's setting as it runs (`{setting}`)")
        # With keep=True, the author says that a memo or a module that it loads makes no difference.
        may_load = step.kind == "alone" or not self.job.simulation
        _check_variables(before, self._snapshot(step), may_load)

    def _entry(self, data: bytes, effects: _Effects, nearby: Stamps) -> _Entry:
        footprint = replace(effects.footprint, facts=self._build_footprint.lasting_facts())
        written = {
            fact: state
            for fact, state in _written_states(footprint).items()
            if is_lasting(name_in(fact))
        }
        generators = random.getstate(), np.random.get_state()
        raised = [
            (each.message, each.hint, self._lines_of(each.stack)) for each in effects.cautions
        ]
        notes = effects.provenance.notes()
        build, seconds = self._build, effects.seconds
        return _Entry(data, seconds, build, footprint, written, nearby, generators, notes, raised)

    def _note_outputs(self) -> None:
        """What a later step of the same build wrote is no input of an entry."""
        if self._build_footprint.written:
            self.store.put(f"outputs {self._build}", self._build_footprint.written)

    def _is_fresh(self, step: Step, entry: _Entry, nearby: Stamps) -> bool:
        """Whether every file that the entry depends on is unchanged."""
        outputs = self.store.get(f"outputs {entry.build}") or set()
        facts = entry.footprint.facts | entry.written
        changed = [path for path, _ in entry.nearby.items() ^ nearby.items() if path not in outputs]
        changed = changed or [name_in(fact) for fact in facts if state_of(fact) != facts[fact]]
        if changed and entry.seconds >= slow_seconds():
            _say(f"running {step.title} again, as {shown_path(min(changed))} has changed")
        return not changed

    def _restore(self, step: Step, entry: _Entry, before: Snapshot) -> Any:
        value = unpack(entry.value, before)
        raised = [
            cautions.Caution(message, hint, self._stack_of(lines))
            for message, hint, lines in entry.cautions
        ]
        if not provenance.replay(entry.notes):
            raise Uncacheable("a line that it seeded at has changed")
        cautions.repeat(raised)
        recording.include(entry.footprint)
        self._build_footprint.add(entry.footprint)
        self._note_outputs()
        random.setstate(entry.generators[0])
        np.random.set_state(entry.generators[1])
        if entry.seconds >= slow_seconds():
            _say(f"reused {step.title}, saving {entry.seconds:.0f} s")
        return value

    def _lines_of(self, stack: traceback.StackSummary) -> list[provenance.Line]:
        return [
            provenance.line_at(self.job, frame.filename, frame.lineno or 1)
            for frame in stack
            if frame.filename in self.job.modules or CHUNK_FILE.fullmatch(frame.filename)
        ]

    def _stack_of(self, lines: list[provenance.Line]) -> traceback.StackSummary:
        frames = [
            traceback.FrameSummary(line.file, provenance.number_of(self.job, line), "")
            for line in lines
        ]
        if not all(frame.lineno for frame in frames):
            raise Uncacheable("a line that it was cautioned at has changed")
        return traceback.StackSummary.from_list(frames)


def slow_seconds() -> float:
    with recording.paused(), suppress(ValueError):
        return float(os.environ.get("REROLL_SLOW_SECONDS", SLOW_SECONDS))
    return SLOW_SECONDS


def _why_unrepeatable(effects: _Effects) -> str:
    if effects.provenance.unseeded:
        return "it makes a `SystemRandom`, which no seed repeats"
    return effects.footprint.unknown


def _check_variables(before: Snapshot, after: Snapshot, may_load: bool) -> None:
    for name, digest in before.digests.items():
        if after.digests.get(name) != digest:
            raise Uncacheable(f"it changes `{name}`")
    if not may_load:
        if new := after.digests.keys() - before.digests.keys():
            raise Uncacheable(f"it sets or imports `{min(new)}` as it runs")
        for name, misses in after.memos.items():
            if before.memos.get(name) != misses:
                raise Uncacheable(f"it fills the functools.cache of `{name}`")


def _written_states(footprint: Footprint) -> dict[str, str]:
    """The state of each file written. For one only appended to, such as a log, that it exists."""
    facts = [
        f"{ENTRY if path in footprint.appended else FILE}:{path}" for path in footprint.written
    ]
    return {fact: state_of(fact) for fact in facts}


def _say(text: str) -> None:
    progress.tell(progress.Note(text))
