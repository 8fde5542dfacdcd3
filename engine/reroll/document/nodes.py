"""What a document is made of. A field of the type `Nodes` holds children, in reading order."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal, Self

from reroll.document.image import Formula, Image
from reroll.errors import Fault, Place, warn

# For a node that a filter makes. It takes the place of its slot when that is read.
UNPLACED = Place("")
# Follows a value with a caution in a display, until its note has a letter.
CAUTION_IN_TEX = r"{}^{\dagger}"


@dataclass(frozen=True)
class Attributes:
    """Pandoc's `{#id .class key=value}`, or the attributes of an HTML tag."""

    id: str = ""
    classes: tuple[str, ...] = ()
    values: Mapping[str, str] = field(default_factory=dict)


def styled_as(*classes: str, style: str = "") -> Attributes:
    return Attributes(classes=classes, values={"style": style} if style else {})


@dataclass(frozen=True)
class Node:
    place: Place

    def at(self, place: Place) -> Self:
        return replace(self, place=place)


Nodes = tuple[Node, ...]


@dataclass(frozen=True)
class Parent(Node):
    children: Nodes = ()
    attributes: Attributes = Attributes()

    def with_id(self, name: str) -> Self:
        return replace(self, attributes=replace(self.attributes, id=name))

    def with_class(self, name: str) -> Self:
        classes = (*self.attributes.classes, name)
        return replace(self, attributes=replace(self.attributes, classes=classes))


@dataclass(frozen=True, kw_only=True)
class Target(Parent):
    """What a reference can name. Its label is its id, and it is called "Figure" and "2"."""

    noun: str = ""
    number: str = ""


# Within a line


@dataclass(frozen=True)
class Text(Node):
    text: str


@dataclass(frozen=True)
class Value(Node):
    """Something computed. Without `tex`, it is text in math too."""

    text: str
    tex: str | None = None
    printed_values: tuple[int, ...] = field(default=(), compare=False)  # indexes in Rendered
    cautions: tuple[str, ...] = ()  # why the reader should doubt it


@dataclass(frozen=True)
class Code(Node):
    text: str


@dataclass(frozen=True)
class LineBreak(Node):
    pass


Style = Literal[
    "emphasis", "strong", "underline", "struck", "subscript", "superscript", "typewriter",
    "highlighted", "unbroken",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Styled(Parent):
    style: Style


@dataclass(frozen=True)
class Span(Parent):
    pass


@dataclass(frozen=True, kw_only=True)
class Link(Parent):
    address: str  # empty if it leads nowhere


@dataclass(frozen=True)
class Footnote(Parent):
    pass


@dataclass(frozen=True, kw_only=True)
class Picture(Parent):
    """An image. Its children describe it. A figure that was left undrawn has no address."""

    address: str = ""
    name: str = ""  # for messages, and for want of a description
    image: Image | None = None
    ratio: float = 1  # of its width to its height


@dataclass(frozen=True)
class Anchor(Target):
    """LaTeX's `\\label`."""


@dataclass(frozen=True, kw_only=True)
class EquationRow(Parent):
    """One row of a display. Its children are its labels."""

    is_counted: bool = False
    tag: str | None = None  # the author's own number
    has_brackets: bool = True
    shown: str = ""  # what stands beside it


@dataclass(frozen=True)
class Math(Node):
    tex: str
    _: KW_ONLY
    description: str  # the TeX with its values as text
    is_display: bool = False
    definitions: tuple[str, ...] = ()  # of the macros in force
    rows: Nodes = ()
    formula: Formula | None = None
    printed_values: tuple[int, ...] = field(default=(), compare=False)  # indexes in Rendered
    cautions: tuple[str, ...] = ()  # why the reader should doubt it


# Blocks


@dataclass(frozen=True, kw_only=True)
class Paragraph(Parent):
    is_tight: bool = False  # with no space of its own, as in a compact list


@dataclass(frozen=True, kw_only=True)
class Heading(Target):
    level: int
    lead: str = ""  # "2.1" or "Problem 3"
    points: str = ""


@dataclass(frozen=True, kw_only=True)
class CodeBlock(Parent):
    """A listing in the language that its first class names, or printed output."""

    text: str


@dataclass(frozen=True)
class Quotation(Parent):
    pass


@dataclass(frozen=True, kw_only=True)
class ItemList(Parent):
    """Its class names the kind of marker, such as `lower-alpha-parens`."""

    is_ordered: bool = False
    start: int = 1


@dataclass(frozen=True, kw_only=True)
class Item(Parent):
    marker: Nodes = ()  # in place of the list's own
    example: str | None = None  # for Pandoc's `(@good)`, its label; empty for `(@)`


@dataclass(frozen=True)
class DefinitionList(Parent):
    pass


@dataclass(frozen=True)
class Term(Parent):
    pass


@dataclass(frozen=True)
class Definition(Parent):
    pass


@dataclass(frozen=True, kw_only=True)
class Table(Parent):
    """Rows of cells. The first are the header, which is not shown if it is empty."""

    header_rows: int = 1
    widths: tuple[float, ...] = ()  # of the first columns, as shares of the line
    aligns: tuple[str, ...] = ()  # left, center, right, or empty to suit the column
    numeric: tuple[bool, ...] = ()  # for each column, True if it is known to hold numbers


@dataclass(frozen=True)
class Row(Parent):
    is_ruled: bool = False  # it has a line above it, as a total does


@dataclass(frozen=True, kw_only=True)
class Cell(Parent):
    span: int = 1


@dataclass(frozen=True, kw_only=True)
class Float(Target):
    """A figure, table or listing. It is numbered if it has a caption or a label."""

    kind: Literal["fig", "tbl", "lst"]
    caption: Nodes = ()
    lead: str = ""  # "Figure 2." or "(a)"
    columns: int = 0  # if it is a panel of parts


@dataclass(frozen=True, kw_only=True)
class Columns(Parent):
    """Blocks side by side."""

    columns: int


@dataclass(frozen=True, kw_only=True)
class Div(Target):
    """An answer, a question, a callout, a theorem, or a block of the author's own class."""

    title: Nodes = ()
    counter: str = ""  # what numbers a LaTeX theorem, whose first child is its name


@dataclass(frozen=True, kw_only=True)
class Element(Parent):
    """HTML that the author typed, or that a chunk showed."""

    tag: str


@dataclass(frozen=True)
class HorizontalRule(Node):
    pass


@dataclass(frozen=True)
class PageBreak(Node):
    pass


# From weave to markup


@dataclass(frozen=True)
class Unread(Node):
    """What an author typed or a chunk printed. `places` has one place for each line, or none."""

    text: str
    syntax: Literal["markdown", "inline", "html"] = "markdown"
    places: tuple[Place, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ChunkOutput(Parent):
    """What a chunk shows. Its first table takes the caption, and the id as its label."""

    caption: Nodes = ()
    subcaptions: Nodes = ()  # a Span for each table, which makes them parts of one
    widths: str = ""  # `tbl-colwidths`, as typed


# From markup to resolve


@dataclass(frozen=True)
class Chunk(Node):
    """Where a chunk stands whose code is for the code appendix. It shows nothing there."""

    language: str
    label: str
    code: str


@dataclass(frozen=True)
class Reference(Node):
    label: str
    _: KW_ONLY
    prefix: str | None = None  # the author's word in place of "Figure"; empty for none
    has_brackets: bool = False


@dataclass(frozen=True)
class ExampleNumber(Node):
    """`@good`, which prints the number of the example `(@good)`."""

    label: str


@dataclass(frozen=True)
class CitedWork:
    key: str
    before: str = ""
    after: str = ""
    hides_author: bool = False  # `[-@key]`


@dataclass(frozen=True)
class Citation(Node):
    works: tuple[CitedWork, ...]
    names_author: bool = False
    typed: str = ""  # for `@key`, which is shown so if no work has that key


@dataclass(frozen=True, kw_only=True)
class ReferenceOrCitation(Parent):
    """`@alg-x`, which may be a label or a work's key. Its children read it as a label."""

    citation: Citation
    labels: tuple[str, ...]  # those of its keys that look like labels


@dataclass(frozen=True)
class Notice(Node):
    """A fault met in reading. It counts only if the part that holds it is shown."""

    fault: Fault
    is_error: bool = False


# The whole


@dataclass(frozen=True, kw_only=True)
class Document(Node):
    title: Nodes = ()
    subtitle: Nodes = ()
    authors: Nodes = ()  # a span for each, if any of them is more than text or has an ID
    date: Nodes = ()  # if it is more than text
    control: Nodes = ()  # spans for the cover and every footer: number, revision, classification
    front: Nodes = ()  # divs that follow the cover: the revision history and the approvals
    abstract: Nodes = ()
    lists: Nodes = ()  # divs that follow the contents: a link to each figure, and to each table
    body: Nodes = ()
    appendices: Nodes = ()
    answered: frozenset[str] = frozenset()  # the ids of problems
    hidden_problems: frozenset[str] = frozenset()  # ids; this copy has no such problems
    cautions: tuple[tuple[str, str], ...] = ()  # all that the code was given, each with its remedy
    errors: tuple[Fault, ...] = ()

    def with_errors(self, faults: list[Fault]) -> Self:
        return replace(self, errors=(*self.errors, *faults))

    def with_faults(self, faults: list[Fault], is_lenient: bool) -> Self:
        """Errors, or only warnings where the build is lenient."""
        if not is_lenient:
            return self.with_errors(faults)
        warn(*faults)
        return self
