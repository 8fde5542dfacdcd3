"""A Job is all that decides a report. Equal jobs give equal bytes."""

import hashlib
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Literal, Self

from reroll.errors import Fault, Place
from reroll.source.config import dates
from reroll.source.config.model import Config
from reroll.source.dialects import Dialect
from reroll.source.image_metadata import with_clean_addresses, without_metadata
from reroll.source.sources import LargeFile, locate
from reroll.text.quoting import command_line
from reroll.text.words import Words

if TYPE_CHECKING:  # a build starts its worker before it loads the readers
    from reroll.source.document import SourceDocument

Edition = Literal["report", "handout"]
Format = Literal["pdf", "html", "docx"]
Audience = Literal["author", "class", "student"]

PROFILE = r"\w[\w.-]{0,59}"  # it becomes part of a file's name


@dataclass(frozen=True)
class Request:
    """What a call adds to the sources. Params and overrides are YAML, as typed."""

    seed: int | None = None
    params: Mapping[str, str] = field(default_factory=dict)
    overrides: Mapping[str, str] = field(default_factory=dict)
    edition: Edition = "report"
    draft: bool = False
    evaluate: bool = True
    profiles: tuple[str, ...] = ()  # Quarto's
    stored_outputs: bool = False  # a notebook's, in place of running it
    is_published: bool = False  # it is from a record that names its seed, so that is no secret
    to: Format = "pdf"

    @property
    def audience(self) -> Audience:
        """Who the copy is for. It follows from the command, so that a rebuild agrees."""
        if "id" in self.overrides:
            return "student"
        return "class" if self.edition == "handout" else "author"


@dataclass(frozen=True)
class Job:
    root: Path  # the folder that holds all of the files; it never reaches the page
    source: str
    dialect: Dialect
    files: Mapping[str, bytes]
    modules: tuple[str, ...]  # the simulation, then the local modules that any code imports
    data: tuple[str, ...]
    config: Config
    places: Mapping[tuple[str | int, ...], Place]  # of the config's values
    document: "SourceDocument"
    params: Mapping[str, Any]
    seed: int
    request: Request
    detached: bool = False  # run in a scratch copy of the files, rather than in `root`
    versions: Mapping[str, str] | None = None  # to print in place of those installed
    libraries: Mapping[str, str] = field(default_factory=dict)  # the same, for imported libraries
    # A document's front matter over its project's, with the keys that the config does not have.
    metadata: Mapping[str, Any] = field(default_factory=dict)
    profiles: tuple[str, ...] = ()  # those of the request, or the project's own choice
    warnings: tuple[Fault, ...] = ()  # from loading
    option_files: tuple[str, ...] = ()  # the source, and its project's files of options
    private_seeds: tuple[int, ...] = ()  # that the output must not hold
    author_ids: tuple[str, ...] = ()  # one for each of `config.author`, or none
    hashed_as: Mapping[str, bytes] = field(default_factory=dict)  # hashed in place of the files
    large_files: Mapping[str, LargeFile] = field(default_factory=dict)  # data that is only hashed

    @property
    def name(self) -> str:
        return PurePosixPath(self.source).stem

    @property
    def folder(self) -> str:
        """Where code runs."""
        return posixpath.dirname(self.source)

    @property
    def is_sheet(self) -> bool:
        """Whether it is one document that holds both the questions and their answers."""
        config = self.config
        is_stated = config.statement or any(problem.statement for problem in config.problems)
        return not self.dialect.is_config and bool(config.problems) and not is_stated

    @property
    def attaches_sources(self) -> bool:
        return self.config.attach and self.request.edition == "report"

    @property
    def withholds_seed(self) -> bool:
        """A handout names its seed only if that is one student's own."""
        if self.request.edition != "handout" or self.request.is_published:
            return False
        return self.request.audience == "class" or self.seed == self.config.seed

    @property
    def simulation(self) -> str | None:
        return self.locate(self.config.simulation) if self.config.simulation else None

    @property
    def words(self) -> Words:
        return Words(self.config.lang, self.config.words)

    @property
    def date(self) -> str:
        return self.printed_date(self.config.date)

    def printed_date(self, typed: str) -> str:
        style = str(self.metadata.get("date_format", ""))
        return dates.printed_date(typed, self.config.today, style, self.words)

    def locate(self, reference: str) -> str:
        return locate(reference, self.source)

    def place(self, *path: str | int) -> Place:
        while path not in self.places:
            path = path[:-1]
        return self.places[path]

    def with_seed(self, seed: int) -> Self:
        return replace(self, seed=seed)

    @property
    def hashes(self) -> dict[str, str]:
        return self._hashes({**self.files, **self.hashed_as})

    @property
    def published_hashes(self) -> dict[str, str]:
        """The hashes of the files as a PDF would carry them."""
        files = {**self.files, **self.hashed_as}
        return self._hashes({name: self.as_published(name, data) for name, data in files.items()})

    def _hashes(self, files: Mapping[str, bytes]) -> dict[str, str]:
        hashes = {name: digest(data) for name, data in files.items()}
        hashes |= {name: file.digest for name, file in self.large_files.items()}
        return dict(sorted(hashes.items()))

    def as_published(self, name: str, data: bytes) -> bytes:
        """A source without what its author never sees, such as a photo's place or old outputs."""
        if name in self.modules:  # the pages may list it, and a rebuild must list the same
            return data
        from reroll.source.formats.unused_content import without_unused_content

        return with_clean_addresses(without_metadata(without_unused_content(self, name, data)))

    @property
    def command(self) -> str:
        """The command that rebuilds this report from the root."""
        request = self.request
        words = ["reroll", "build", self.source]
        if request.stored_outputs:
            words.append("--stored-outputs")
        elif not self.withholds_seed:
            words += ["--seed", str(self.seed)]
        for flag, settings in (("-P", request.params), ("--set", request.overrides)):
            for name in sorted(settings):
                words += [flag, f"{name}={settings[name]}"]
        for profile in request.profiles:
            words += ["--profile", profile]
        if request.edition != "report":
            words += ["--edition", request.edition]
        if request.draft:
            words.append("--draft")
        if not request.evaluate:
            words.append("--no-eval")
        if request.to == "docx":
            words += ["--to", "docx"]
        return command_line(words)

    def output(self) -> Path:
        """Where the report goes. Trying something out never overwrites a submission."""
        request = self.request
        tags = [self.name]
        if self.seed != self.config.seed:
            tags.append("other-seed" if self.withholds_seed else f"seed-{self.seed}")
        if request.params:
            tags.append(_params_tag(request.params))
        tags += request.profiles
        if request.edition == "handout":
            tags.append("handout")
        if request.draft:
            tags.append("draft")
        if not request.evaluate:
            tags.append("no-eval")
        return self.reports / f"{'-'.join(tags)}.{request.to}"

    @property
    def reports(self) -> Path:
        """A single document's own folder, or `reports` in the current one."""
        if not self.dialect.is_config:
            return self.root / self.folder
        return Path.cwd() / "reports"


def _params_tag(params: Mapping[str, str]) -> str:
    """Params as part of a file's name, with a hash if anything had to be left out."""
    typed = " ".join(f"{name}={params[name]}" for name in sorted(params))
    tag = re.sub(r"[^\w.]+", "-", typed).strip("-")
    if len(tag) <= 60 and re.fullmatch(r"[\w.= ]+", typed):
        return tag
    return f"{tag[:50]}-{digest(typed.encode())[:6]}"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_digest(path: Path) -> str | None:
    """None if it is not a file that can be read."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return None
