"""What the rules share while one report is marked up: numbers, labels, images and faults."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

from reroll import limits
from reroll.document.image import Image
from reroll.errors import Fault, Place, ReportError, suggest
from reroll.source.job import Job
from reroll.text.passage import END, LIFTED, LIFTED_SLOT, VALUE_SLOT, Passage
from reroll.weave.woven import Woven, plain

_LATER = "\ufddb"
_LATER_SLOT = re.compile(f"{_LATER}(\\d+){END}")

KINDS = {
    "sec": "Section", "eq": "Equation", "fig": "Figure", "tbl": "Table", "lst": "Listing",
    "prb": "Problem", "thm": "Theorem", "lem": "Lemma", "cor": "Corollary", "prp": "Proposition",
    "def": "Definition", "exm": "Example", "exr": "Exercise",
}  # fmt: skip


@dataclass(frozen=True)
class Lifted:
    """Math, LaTeX or code, taken out of the text so that the Markdown parser leaves it whole."""

    kind: str
    source: str
    place: Place


@dataclass(frozen=True)
class Label:
    noun: str
    number: str
    place: Place


@dataclass(frozen=True)
class Heading:
    level: int
    id: str
    number: str
    html: str
    text: str
    listed: bool


@dataclass
class Manuscript:
    job: Job
    woven: Woven
    places: tuple[Place, ...] = ()  # of the lines of the part being parsed
    lifted: list[Lifted] = field(default_factory=list)
    labels: dict[str, Label] = field(default_factory=dict)
    anchors: set[str] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)
    headings: list[Heading] = field(default_factory=list)
    outline: list[tuple[int, str]] = field(default_factory=list)  # typed level and count, by depth
    images: dict[Image, int] = field(default_factory=dict)
    definitions: tuple[str, ...] = ()  # of TeX macros, so far
    colours: dict[str, str] = field(default_factory=dict)  # from \definecolor
    problem: tuple[str, int] | None = None  # whose section this is, and its heading's level
    answered: set[str] = field(default_factory=set)
    cited: dict[str, int] = field(default_factory=dict)
    library: Any = None  # the entries of the .bib files, once they are needed
    closers: list[str] = field(default_factory=list)  # the HTML that ends each open div
    panel: str | None = None  # the number of the figure whose parts are being shown
    faults: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)
    _later: list[Callable[[], str]] = field(default_factory=list)

    def place_of(self, line: int) -> Place:
        return self.places[min(line, len(self.places) - 1)]

    def lift(self, kind: str, source: str, place: Place) -> str:
        self.lifted.append(Lifted(kind, source, place))
        return f"{LIFTED}{len(self.lifted) - 1}{END}"

    def unlifted(self, text: str) -> str:
        while LIFTED_SLOT.search(text):
            text = LIFTED_SLOT.sub(lambda slot: self.lifted[int(slot[1])].source, text)
        return text

    def plain(self, text: str) -> str:
        """Text as it was typed, with its values filled in."""
        return plain(self.unlifted(text), self.woven.placed)

    def readable(self, fault: Fault) -> Fault:
        """A fault whose words hold no slots."""
        return replace(fault, message=self.plain(fault.message), hint=self.plain(fault.hint))

    def attribute(self, text: str) -> str:
        return escape(self.plain(text))

    def count(self, kind: str) -> str:
        self.counts[kind] += 1
        return str(self.counts[kind])

    def label(self, name: str, noun: str, number: str, place: Place) -> str:
        """Let references reach something. Gives its `id` attribute."""
        if not (name := canonical(self.plain(name))):
            return ""
        if first := self.labels.get(name):
            hint = f"it is also at line {first.place.line}; rename one"
            self.faults.append(Fault(f"the label `{name}` is used twice", place, hint))
        self.labels[name] = Label(noun, number, place)
        self.anchors.add(name)
        return f' id="{escape(name)}"'

    def find(self, name: str, place: Place) -> Label:
        if label := self.labels.get(name):
            return label
        fault = Fault(f"nothing has the label `{name}`", place, suggest(name, self.labels))
        request = self.job.request
        is_partial = request.draft or not request.evaluate or request.edition == "handout"
        (self.warnings if is_partial else self.faults).append(fault)
        return Label(KINDS.get(name.partition("-")[0], ""), "??", place)

    def address(self, image: Image) -> str:
        return f"image:{self.images.setdefault(image, len(self.images))}"

    def later(self, make: Callable[[], str], place: Place) -> str:
        """A slot for HTML that can be made only once every label is known."""

        def guarded() -> str:
            try:
                return make()
            except ReportError as error:
                for fault in error.faults:
                    self.faults.append(Fault(fault.message, fault.place or place, fault.hint))
                return ""

        self._later.append(guarded)
        return f"{_LATER}{len(self._later) - 1}{END}"

    def finish(self, html: str) -> str:
        while _LATER_SLOT.search(html):
            html = _LATER_SLOT.sub(lambda slot: self._later[int(slot[1])](), html)
        html = LIFTED_SLOT.sub(lambda slot: self.attribute(slot[0]), html)  # where none is typeset
        return VALUE_SLOT.sub(lambda slot: _in_prose(self.woven.placed[int(slot[1])].text), html)

    def passage(self, lifted: Lifted) -> Passage:
        """A lifted piece with the places of its lines, which follow one another."""
        first, lines = lifted.place, lifted.source.split("\n")
        later = (
            Place(first.file, first.line and first.line + n, self.plain(line), first.cell)
            for n, line in enumerate(lines[1:], start=1)
        )
        return Passage(lifted.source, (first, *later))


def too_deep(place: Place) -> ReportError:
    return ReportError(f"over the limit of {limits.NESTING} levels of nesting", place)


def _in_prose(text: str) -> str:
    # Unicode allows a line to break between a minus and a currency's sign.
    return re.sub(r"−[$€£¥][\d,.]+", r"<nobr>\g<0></nobr>", escape(text))


def canonical(name: str) -> str:
    """bookdown's and LaTeX's `tab:x` is Quarto's `tbl-x`."""
    return re.sub(r"^tab-", "tbl-", re.sub(r"[:\s]", "-", name.strip()))
