"""Load a simulation, fill its functions' arguments by name, and run each result once."""

import copy
import inspect
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import wraps
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from reroll.cache import Step, step_cache
from reroll.compute import params
from reroll.compute.copies import own_copy
from reroll.compute.decorators import ROLE, Role
from reroll.compute.failures import place_of, users_code
from reroll.compute.used_names import may_give, unused_params, used_names
from reroll.compute.workspace import SIMULATION, compile_file
from reroll.document.image import Image
from reroll.errors import Fault, Place, ReportError, nearest, raise_all, suggest, warn
from reroll.source.config.scalars import resolve
from reroll.source.config.settings import COVER
from reroll.source.job import Job
from reroll.stats.streams import seed_globals, stream
from reroll.stats.unseeded import unseeded_from
from reroll.system import progress
from reroll.text.decoding import decode

RESERVED = ("rng", "ax", "fig", "seed", "report")


def cover_fields(job: Job) -> SimpleNamespace:
    """What `report` is, to a function or a template."""
    fields = {key: getattr(job.config, key) for key in COVER}
    fields["author"] = ", ".join(job.config.author)
    fields["date"] = job.date
    return SimpleNamespace(**fields)


class Simulation:
    def __init__(self, job: Job, root: Path, checks_all: bool = True) -> None:
        """Checking every function takes longer than a small result, so a repeat may skip it."""
        self.job = job
        self.roles: dict[str, Role] = {}
        self.cache = step_cache(job, self.roles)
        with self.cache.loading():
            self.members = _execute(job, root)
        for name, member in self.members.items():
            if callable(member) and ROLE in getattr(member, "__dict__", ()):
                self.roles[name] = vars(member)[ROLE]
        self._result_names = [name for name, role in self.roles.items() if not role.is_figure]
        self.params = {name: resolve(value) for name, value in job.params.items()}
        self._converted: dict[tuple[str, str], Any] = {}
        self._results: dict[str, Any] = {}
        self._figures: dict[str, Image] = {}
        self._pending: list[str] = []
        self._signatures: dict[str, inspect.Signature] = {}
        if checks_all:
            raise_all([*self._clashes(), *self._convert_params(), *self._check_arguments()])

    def results(self) -> dict[str, Any]:
        """All the results. They are cached together, as one can change what a later one does."""
        names = self._result_names
        if len(self._results) < len(names):
            arguments = {key: value for name in names for key, value in self._inputs(name).items()}
            title = f"the result{'s' if len(names) > 1 else ''} `{'`, `'.join(names)}`"
            step = Step("results", title, names, arguments)
            self._results = self.cache.get_or_run(step, lambda: {n: self.result(n) for n in names})
        return {name: self._results[name] for name in names}

    def result(self, name: str) -> Any:
        if name not in self._results:
            if name in self._pending:
                start = self._pending.index(name)
                circle = " → ".join([*self._pending[start:], name])
                raise ReportError(f"results need each other: {circle}", self._place(name))
            self._pending.append(name)
            try:
                self._results[name] = self._compute(name)
            finally:
                self._pending.pop()
        return self._results[name]

    def takes_rng(self, name: str) -> bool:
        """Whether a result is given a random stream, or another result that is."""
        if name not in self._result_names:
            return False
        return any(key == "rng" or self.takes_rng(key) for key in self._parameters(name))

    def figure(self, name: str, given: Mapping[str, Any]) -> Image:
        """`given` are the arguments with which the template places it."""
        if given:
            return self._figure(name, given)
        if name not in self._figures:
            self._figures[name] = self._figure(name, {})
        return self._figures[name]

    def check_placing(self, name: str, given: Mapping[str, Any]) -> None:
        """The template gives a figure all that nothing else fills, and only what it takes."""
        parameters = self._parameters(name)
        takes_any = any(wanted.kind is wanted.VAR_KEYWORD for wanted in parameters.values())
        choices = [key for key in parameters if key not in RESERVED]
        for key in given:
            if key in RESERVED:
                raise ReportError(f"a template cannot give a figure `{key}`", hint="leave it out")
            if key not in parameters and not takes_any:
                hint = suggest(key, choices) or f"add `{key}` to the function's arguments"
                raise ReportError(f"the figure `{name}` does not take `{key}`", hint=hint)
        for key in self._unfilled(name):
            if key not in given:
                hint = f"write `{name}({key}=…)`, or add `{key}` under `params`"
                raise ReportError(f"the figure `{name}` needs `{key}`", hint=hint)

    def _draw(self, name: str, arguments: dict[str, Any]) -> Image:
        from reroll.compute import figures

        role, wanted = self.roles[name], self._parameters(name)
        with figures.style(), users_code(self.job, lambda: self._place(name)):
            canvas = figures.blank(role.width, role.height)
            if "fig" in wanted:
                arguments = arguments | {"fig": canvas}
            if "ax" in wanted:
                arguments = arguments | {"ax": canvas.add_subplot()}
            returned = self._call(name, arguments)
            return figures.render(figures.drawn(canvas, returned), needs_every_glyph=True)

    def _compute(self, name: str) -> Any:
        arguments = self._arguments(name, skip=set())
        with progress.step(f"computing the result `{name}`"):
            if self.roles[name].keep:
                step = Step("alone", f"the result `{name}`", [name], self._inputs(name))
                return self.cache.get_or_run(step, lambda: self._call(name, arguments))
            started = time.perf_counter()
            value = self._call(name, arguments)
        self.cache.suggest_keeping(name, time.perf_counter() - started)
        return value

    def _figure(self, name: str, given: Mapping[str, Any]) -> Image:
        arguments = self._arguments(name, skip=set(given)) | own_copy(dict(given))
        step = Step("figure", f"the figure `{name}`", [name], self._inputs(name) | dict(given))
        with progress.step(f"drawing the figure `{name}`"):
            return self.cache.get_or_run(step, lambda: self._draw(name, arguments))

    def _inputs(self, name: str) -> dict[str, Any]:
        """The arguments for the cache's key. They are not copies, so a change to one is seen."""
        inputs = {}
        for key, wanted in self._parameters(name).items():
            if key in self.job.params:
                inputs[f"{name}({key})"] = self._param(name, wanted)
            elif key in self._results:
                inputs[key] = self._results[key]
            elif key == "report":
                inputs[key] = cover_fields(self.job)
        return inputs

    def helpers(self) -> dict[str, Any]:
        """The plain functions and the CONSTANTS, for a template."""
        helpers = {}
        for name, member in self.members.items():
            if name in self.roles:
                continue
            function = inspect.unwrap(member) if callable(member) else None
            if inspect.isfunction(function) and function.__code__.co_filename in self.job.modules:
                helpers[name] = self._with_arguments_filled(name)
            elif name.isupper():
                helpers[name] = member
                with suppress(TypeError):  # a generator, for one, cannot be copied
                    helpers[name] = copy.copy(member)
        return helpers

    def _parameters(self, name: str) -> Mapping[str, inspect.Parameter]:
        if name not in self._signatures:
            self._signatures[name] = inspect.signature(self.members[name])
        return self._signatures[name].parameters

    def _with_arguments_filled(self, name: str) -> Callable[..., Any]:
        function = self.members[name]

        @wraps(function)
        def call(*positional: Any, **named: Any) -> Any:
            given = inspect.signature(function).bind_partial(*positional, **named).arguments
            known = self._arguments(name, skip={*given, "rng"})
            return function(*positional, **named, **known)

        return call

    def _call(self, name: str, arguments: dict[str, Any]) -> Any:
        seed_globals(self.job.seed, name)
        with unseeded_from(self.job.seed, name), users_code(self.job, lambda: self._place(name)):
            value = self.members[name](**arguments)
            return list(value) if isinstance(value, Iterator) else value

    def _arguments(self, name: str, skip: set[str]) -> dict[str, Any]:
        """Copies, so that a function that shuffles or sorts an argument changes no other."""
        arguments: dict[str, Any] = {}
        for key, wanted in self._parameters(name).items():
            if key in skip:
                continue
            if key in self.job.params:
                arguments[key] = copy.deepcopy(self._param(name, wanted))
            elif key in self._result_names:
                arguments[key] = own_copy(self.result(key))
            elif key == "rng":
                arguments[key] = stream(self.job.seed, name)
            elif key == "seed":
                arguments[key] = self.job.seed
            elif key == "report":
                arguments[key] = cover_fields(self.job)
        return arguments

    def _param(self, name: str, wanted: inspect.Parameter) -> Any:
        if (name, wanted.name) not in self._converted:
            with users_code(self.job, lambda: self._place(name)):
                annotation = wanted.annotation
                namespace = getattr(inspect.unwrap(self.members[name]), "__globals__", {})
                if isinstance(annotation, str):  # from __future__ import annotations
                    annotation = eval(annotation, namespace)
                value = params.convert(self.job, wanted.name, annotation, name, namespace)
            self._converted[name, wanted.name] = value
        return self._converted[name, wanted.name]

    def _place(self, name: str) -> Place:
        code = getattr(inspect.unwrap(self.members[name]), "__code__", None)
        found = code and place_of(self.job, code.co_filename, code.co_firstlineno + 1)
        return found or Place(self.job.simulation or self.job.source)

    def _clashes(self) -> Iterator[Fault]:
        for name in self.job.params:
            if name in RESERVED:
                message = f"the param `{name}` is a reserved name"
            elif name in self.roles:
                message = f"the param `{name}` is also a result or figure"
            else:
                continue
            yield Fault(message, self.job.place("params", name), "rename it")
        for name in self.roles.keys() & RESERVED:
            yield Fault(f"`{name}` is a reserved name", self._place(name), "rename the function")
        if self.job.simulation:
            text = decode(self.job.files[self.job.simulation], self.job.simulation)
            defined = re.findall(r"(?m)^def (\w+)", text)
            for name in self.roles:
                if defined.count(name) > 1:
                    yield Fault(f"`{name}` is defined twice", self._place(name), "rename one")

    def _convert_params(self) -> Iterator[Fault]:
        """Give each param the type that its functions ask for. A template sees the first."""
        converted = set()
        for name in self.roles:
            for key, wanted in self._parameters(name).items():
                if key not in self.job.params:
                    continue
                try:
                    value = self._param(name, wanted)
                except ReportError as error:
                    if key not in converted:
                        yield from error.faults
                    converted.add(key)
                    continue
                if key not in converted and wanted.annotation is not wanted.empty:
                    self.params[key] = value
                    converted.add(key)

    def _unfilled(self, name: str) -> Iterator[str]:
        """The arguments of a function that no param, result or default fills."""
        known = {*self.job.params, *self._result_names, *RESERVED}
        if not self.roles[name].is_figure:
            known -= {"ax", "fig"}
        for key, wanted in self._parameters(name).items():
            has_default = wanted.default is not wanted.empty
            is_starred = wanted.kind in (wanted.VAR_POSITIONAL, wanted.VAR_KEYWORD)
            if key not in known and not has_default and not is_starred:
                yield key

    def _missing_arguments(self) -> dict[str, str]:
        """Each argument that nothing fills, with a function that takes it."""
        missing = {}
        for name, role in self.roles.items():
            for key in self._unfilled(name):
                # What a template may give is checked where the figure is placed.
                if not (role.is_figure and may_give(self.job, name, key)):
                    missing[key] = name
        return missing

    def _check_arguments(self) -> Iterator[Fault]:
        """Every argument has a value, and every param has a use."""
        job = self.job
        missing = self._missing_arguments()
        for key in unused_params(job):
            meant = nearest(key, [*missing, *used_names(job)])
            if job.request.draft and meant not in missing:  # Its problem may still be unanswered.
                hint = f"did you mean `{meant}`?" if meant else "use or remove it before you finish"
                warn(Fault(f"nothing uses the param `{key}` yet", job.place("params", key), hint))
                continue
            if meant:
                missing.pop(meant, None)  # one typo makes one fault
                hint = f"did you mean `{meant}`?"
            else:
                hint = "no function or template uses it"
            yield Fault(f"unknown key `{key}`", job.place("params", key), hint)
        for key, name in missing.items():
            close = nearest(key, [*job.params, *self._result_names])
            hint = suggest(key, [close]) if close else f"add `{key}` under `params`"
            message = f"`{name}` takes `{key}`, which is not a param or a result"
            yield Fault(message, self._place(name), hint)


def _execute(job: Job, root: Path) -> dict[str, Any]:
    name = job.simulation
    if not name:
        return {}
    module = ModuleType(SIMULATION)
    sys.modules[SIMULATION] = module
    module.__file__ = str(root / name)
    cloudpickle.register_pickle_by_value(module)
    seed_globals(job.seed, "<module>")
    with unseeded_from(job.seed, "<module>"), users_code(job, lambda: Place(name)):
        exec(compile_file(job, name), vars(module))
    return {key: member for key, member in vars(module).items() if not key.startswith("_")}
