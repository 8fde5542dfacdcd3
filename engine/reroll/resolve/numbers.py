"""Number sections, appendices, equations, figures, tables, listings, theorems and examples."""

from collections import Counter
from dataclasses import replace
from string import ascii_lowercase, ascii_uppercase

from reroll.document import nodes as n
from reroll.document.labels import CALLOUTS, NOUNS, THEOREMS, kind_of
from reroll.document.plain import is_blank, plain_text
from reroll.document.tree import find, rewrite
from reroll.errors import Fault
from reroll.resolve import problems
from reroll.source.formats.metadata import format_name
from reroll.source.job import Job


def give_numbers(document: n.Document, job: Job) -> n.Document:
    numberer = _Numberer(problems.without_hidden(job, document), _typed_levels(document))
    document = rewrite(document, n.Parent, numberer.numbered)
    if not any(find(n.ExampleNumber, document)):
        return document
    faults: list[Fault] = []

    def as_text(reference: n.ExampleNumber) -> n.Node:
        if reference.label not in numberer.examples:
            faults.append(Fault(f"the example `{reference.label}` is hidden", reference.place))
        return n.Text(reference.place, numberer.examples.get(reference.label, "??"))

    document = rewrite(document, n.ExampleNumber, as_text)
    is_lenient = job.request.draft or job.request.edition == "handout"
    return document.with_faults(faults, is_lenient=is_lenient or job.dialect.forgives_faults)


def _typed_levels(document: n.Document) -> set[int]:
    """The levels that numbered sections were typed at."""
    return {
        heading.level
        for heading in find(n.Heading, *document.body)
        if not {"unnumbered", "appendix"}.intersection(heading.attributes.classes)
    }


class _Numberer:
    def __init__(self, job: Job, typed_levels: set[int]) -> None:
        self.typed_levels = typed_levels
        self.top_level = min(typed_levels, default=1)
        self.job = job
        self.words = job.words
        self.counts: Counter[str] = Counter()
        self.open_levels: list[int] = []  # of the sections that are open, as they were typed
        self.outline: list[str] = []  # the parts of the last number given, such as A, 2 and 1
        self.section = ""  # the number of the last one
        self.appendix = ""  # the letter of the one that is open
        self.last_of_body: list[str] = []  # the outline as it stood before the appendices
        self.examples: dict[str, str] = {}  # the number of each, by its label

    def numbered(self, node: n.Parent) -> n.Node:
        match node:
            case n.Heading():
                heading = self._heading(node)
                self.section = heading.number
                return heading
            case n.Float(number="") if _is_numbered(node):
                return self._float(node)
            case n.EquationRow():
                return self._equation(node)
            case n.ItemList(children=(n.Item(example=str()), *_)):
                return replace(node, start=self.counts["example"] + 1)
            case n.Item(example=str(label)):
                self.counts["example"] += 1
                self.examples[label] = str(self.counts["example"])
            case n.Anchor(noun=""):
                return replace(node, noun=self.words["section"], number=self.section)
            case n.Div() if node.counter:
                return self._latex_theorem(node)
            case n.Div() if "latex-algorithm" in node.attributes.classes:  # with any label, or none
                return replace(node, noun=self.words["algorithm"], number=self._next("alg"))
            case n.Div() if kind_of(node.attributes.id) in (*THEOREMS, *CALLOUTS):
                kind = kind_of(node.attributes.id)
                return replace(node, noun=self.words[NOUNS[kind]], number=self._next(kind))
            case n.Div() if theorem := self._bookdown_kind(node):
                label = f"{theorem}-{node.attributes.id}" if node.attributes.id else ""
                noun = self.words[NOUNS[theorem]]
                return replace(node, noun=noun, number=self._next(theorem)).with_id(label)
        return node

    def _latex_theorem(self, theorem: n.Div) -> n.Node:
        """The number goes after its name, and to each `\\label` directly inside it."""
        number = self._next(theorem.counter)
        children = [
            replace(child, number=number) if isinstance(child, n.Anchor) else child
            for child in theorem.children
        ]
        if children and isinstance(name := children[0], n.Styled):
            words = n.Text(name.place, f"{plain_text(name)} {number}")
            children[0] = replace(name, children=(words,))
        return replace(theorem, children=tuple(children))

    def _bookdown_kind(self, div: n.Div) -> str | None:
        """To bookdown, `{.theorem #a}` is a theorem with the label `thm:a`."""
        if not format_name(self.job.metadata).startswith("bookdown::"):
            return None
        for kind in THEOREMS:
            if NOUNS[kind] in div.attributes.classes and kind not in ("rem", "sol"):
                return kind
        return None

    def _next(self, kind: str) -> str:
        """Each appendix has its own counters: B.1."""
        prefix = f"{self.appendix}." if self.appendix else ""
        self.counts[prefix + kind] += 1
        return f"{prefix}{self.counts[prefix + kind]}"

    def _heading(self, heading: n.Heading) -> n.Heading:
        """An outline skips no level, but headings that were typed alike must look alike."""
        made = self._in_outline(heading)
        rank = 1 + sum(level < heading.level for level in self.typed_levels)
        return made.with_class(f"rank-{rank}") if rank > made.level and not self.appendix else made

    def _in_outline(self, heading: n.Heading) -> n.Heading:
        classes = heading.attributes.classes
        if name := problems.answered_under(heading):
            level = self._enter(heading.level)
            number = problems.number_of(self.job, name)
            points = problems.worth(self.job, name)
            noun = self.words["problem"]
            heading = replace(heading, noun=noun, number=number, points=points)
            return replace(heading, level=level, lead=f"{noun} {number}").with_class("problem")
        if "appendix" in classes:
            letter = self._open_appendix(heading.level)
            noun = self.words["appendix"]
            return replace(heading, level=1, noun=noun, number=letter, lead=f"{noun} {letter}")
        if "unnumbered" in classes:
            level = self._enter(heading.level)
            return replace(
                heading, level=level, noun=self.words["section"], number=f"“{plain_text(heading)}”"
            )
        level = self._enter(heading.level)
        number = self._next_section(level)
        lead = number if self.job.config.number_sections else ""
        return replace(heading, level=level, noun=self.words["section"], number=number, lead=lead)

    def _open_appendix(self, typed_level: int) -> str:
        if not self.appendix:
            self.last_of_body = self.outline
        self.counts["appendix"] += 1
        self.appendix = _letter(self.counts["appendix"], ascii_uppercase)
        self.open_levels, self.outline = [typed_level], [self.appendix]
        return self.appendix

    def _enter(self, typed_level: int) -> int:
        """Open a section, and give its depth, in which no level is skipped."""
        self.open_levels = [level for level in self.open_levels if level < typed_level]
        self.open_levels.append(typed_level)
        if self.appendix and len(self.open_levels) == 1:  # the body goes on
            self.appendix, self.outline = "", self.last_of_body
        return len(self.open_levels)

    def _next_section(self, depth: int) -> str:
        """As in LaTeX, an unnumbered heading resets no counter, so no number is used twice."""
        # A subsection above the first section is 0.1, and takes no section's number.
        is_early = self.open_levels[0] > self.top_level and not self.appendix
        if is_early:
            depth += 1
        *above, last = (self.outline + ["0"] * depth)[:depth]
        self.outline = [*above, str(int(last) + 1) if last.isdigit() else "1"]
        number = ".".join(self.outline)
        return number if is_early else number.removeprefix("0.")

    def _float(self, whole: n.Float) -> n.Node:
        noun, number = self.words[NOUNS[whole.kind]], self._next(whole.kind)
        parts: list[n.Float] = []

        def lettered(part: n.Float) -> n.Node:
            if part.kind != whole.kind or not _is_numbered(part):
                return part
            parts.append(part)
            letter = f"({_letter(len(parts), ascii_lowercase)})"
            return replace(part, noun=noun, number=number + letter, lead=letter)

        if whole.kind != "lst":
            whole = rewrite(whole, n.Float, lettered)
        return replace(whole, noun=noun, number=number, lead=f"{noun} {number}.")

    def _equation(self, row: n.EquationRow) -> n.Node:
        if row.tag is None and not row.is_counted:
            return row
        number = self._next("eq") if row.tag is None else row.tag
        noun = self.words["equation"]
        row = rewrite(row, n.Anchor, lambda label: replace(label, noun=noun, number=number))
        return replace(row, shown=f"({number})" if row.has_brackets else number)


def _is_numbered(node: n.Float) -> bool:
    return bool(node.attributes.id) or not is_blank(*node.caption)


def _letter(count: int, alphabet: str) -> str:
    """a, b, … z, aa, bb, …"""
    rounds, index = divmod(count - 1, len(alphabet))
    return alphabet[index] * (rounds + 1)
