"""What is kept on disk between builds, and how to tell that nothing it depends on has changed.

The rest of reroll imports only this file. Each function loads the modules that it needs, so a
build with --no-cache loads little more than the store.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from reroll.cache.store import Uncacheable, current, kept, using, usual_folder
from reroll.errors import ReportError

if TYPE_CHECKING:
    from reroll.cache.steps import StepCache
    from reroll.compute.decorators import Role
    from reroll.compute.drawing import Drawing
    from reroll.document.image import Image
    from reroll.source.job import Job
    from reroll.system.footprints import Footprint

__all__ = [
    "Stamps",
    "Step",
    "all_nearby_files",
    "code_texts",
    "kept",
    "nearby_digest",
    "read_ahead",
    "step_cache",
    "using",
    "usual_folder",
    "why_unrepeatable",
]

T = TypeVar("T")

Stamps = dict[str, str]  # for each path: its size, its times and where it leads


@dataclass(frozen=True)
class Step:
    """A piece of the user's code that is cached as a whole."""

    kind: Literal["results", "alone", "chunks", "figure"]
    title: str  # as in "the result `waits`"
    functions: Collection[str]  # the results or the figure that it runs
    arguments: Mapping[str, Any]
    options: object = None  # anything else that it depends on; its `repr` goes into the key


class NoCache:
    """Takes the place of a StepCache when the cache is off: every step runs."""

    def loading(self) -> AbstractContextManager[None]:
        return nullcontext()

    def get_or_run(self, step: Step, run: Callable[[], T]) -> T:
        return run()

    def get_or_draw(self, chunk: int, options: object, drawing: "Drawing") -> "Image":
        return drawing.draw()

    def suggest_keeping(self, name: str, seconds: float) -> None:
        pass


def step_cache(job: "Job", roles: Mapping[str, "Role"]) -> "StepCache | NoCache":
    store = current.get()
    if store is None:
        return NoCache()
    from reroll.cache.steps import StepCache

    return StepCache(store, job, roles)


def read_ahead(job: "Job") -> None:
    """In a worker that forks for each draft: analyse the code once, and not in every fork."""
    from reroll.cache import nearby, steps  # noqa: F401 (each fork would import it)
    from reroll.cache.code import Code

    with suppress(ReportError):  # running the code reports that
        Code(code_texts(job))
        nearby.spell_ahead(job)


def why_unrepeatable(job: "Job", footprint: "Footprint") -> str:
    """Why the code may give other results next time, as when it reads the clock; or nothing."""
    from reroll.cache.code import Code
    from reroll.cache.modules import chunk_texts, external_modules

    try:
        texts = code_texts(job) | chunk_texts(job) | external_modules(footprint)
        return Code(texts).why_unrepeatable()
    except Uncacheable as error:
        return str(error)


def code_texts(job: "Job") -> dict[str, str]:
    """The text of each of the job's Python files."""
    from reroll.cache import modules

    return modules.code_texts(job)


def all_nearby_files(job: "Job", skip: Iterable[Path] = ()) -> Stamps | None:
    """The files that the job's code could read without Python seeing it. None if too many."""
    from reroll.cache import nearby

    return nearby.all_nearby_files(job, skip)


def nearby_digest(job: "Job", skip: Iterable[Path] = ()) -> str | None:
    from reroll.cache import nearby

    return nearby.nearby_digest(job, skip)
