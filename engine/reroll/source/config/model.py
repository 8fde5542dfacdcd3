"""What a config may say. These are plain dataclasses, so that a worker need not load pydantic."""

from dataclasses import dataclass, field
from datetime import date as Day
from decimal import Decimal
from typing import Any, Literal, TypeVar

FORMAT = 1

Appendix = Literal["code", "reproducibility"]
APPENDICES: tuple[Appendix, ...] = ("code", "reproducibility")

T = TypeVar("T")


def _key(default: T, description: str, **constraints: Any) -> T:
    return field(default=default, metadata={"description": description, **constraints})


def _mapping(description: str) -> Any:
    return field(default_factory=dict, metadata={"description": description})


@dataclass(frozen=True)
class Check:
    """How one of a student's results is compared with the key."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    tolerance: Decimal = _key(Decimal(0), "How far off it may be, beyond sampling error.", ge=0)


@dataclass(frozen=True)
class Problem:
    """One question of the assignment."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    id: str = field(metadata={"description": "Its name in {#prb-ID}.", "pattern": r"^[\w.-]+$"})
    points: Decimal | None = _key(None, "What it is worth.", ge=0, le=1_000_000)
    statement: str = _key("", "The question, in Markdown; it may place values.")
    check: dict[str, Check] = _mapping("The results that `reroll grade` compares with the key.")
    check_points: Decimal | None = _key(None, "What its checks earn, out of `points`.", ge=0)


@dataclass(frozen=True)
class Control:
    """What is printed on the cover and at the foot of every page."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    number: str = _key("", "The document's number.", max_length=60)
    revision: str = _key("", "Its present revision.", max_length=20)
    classification: str = _key("", "Who may read it.", max_length=120)


@dataclass(frozen=True)
class Revision:
    """One row of the revision history."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    revision: str = field(metadata={"description": "Its letter or number.", "min_length": 1})
    date: str = _key("", "YYYY-MM-DD; any other text is printed as typed.")
    author: str = _key("", "Who made it.")
    note: str = _key("", "What changed.")


@dataclass(frozen=True)
class Approval:
    """One row of the approval block, with room to sign."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    role: str = field(metadata={"description": "Such as Prepared, Checked or Approved."})
    name: str = _key("", "Who signs; without it, there is room to write a name.")
    date: str = _key("", "When; without it, there is room to write a date.")


@dataclass(frozen=True)
class Config:
    """An assignment. Paths are relative to the file that holds them."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    format: int = _key(FORMAT, "The version of this file's format.", ge=1, le=FORMAT)
    title: str = _key("", "The report's title.")
    subtitle: str = _key("", "A line under the title.")
    author: tuple[str, ...] = _key((), "A name, or a list of names; each may be {name:, id:}.")
    id: str = _key("", "The author's student or staff ID.")
    course: str = _key("", "The class.")
    assignment: str = _key("", "The assignment's name or number.")
    instructor: str = _key("", "Who set it.")
    institution: str = _key("", "The school or firm.")
    date: str = _key("", "YYYY-MM-DD or `today`; any other text is printed as typed.")
    due: str = _key("", "When the work is due, for a handout: YYYY-MM-DD, or any other text.")
    today: Day | None = _key(None, "The day that `today` stands for.")
    abstract: str = _key("", "A summary, in Markdown; it may place values.")
    document: Control = field(
        default_factory=Control, metadata={"description": "Its number, revision, classification."}
    )
    revisions: tuple[Revision, ...] = _key((), "The revision history.")
    approvals: tuple[Approval, ...] = _key((), "Who signs it.")

    seed: int = _key(1, "The seed of every random stream.", ge=0, lt=2**128)
    simulation: str = _key("", "The Python file that computes the results.")
    template: str = _key("", "The Markdown file that says what they mean.")
    data: tuple[str, ...] = _key((), "Files that the code reads; * matches any name.")
    params: dict[str, Any] = _mapping("Values for the simulation and the template, by name.")
    variants: dict[str, list[Any]] = _mapping("For a class: the values that each param may take.")

    sections: tuple[str, ...] = _key((), "Headings without which the build fails.")
    statement: str = _key("", "What is asked, in Markdown; it may place values.")
    problems: tuple[Problem, ...] = _key((), "The questions, in order.")
    marks: dict[str, Decimal] = _mapping("The points earned, by problem id.")
    adjustments: dict[str, Decimal] = _mapping("Extra points, or lost ones if negative, by reason.")
    comments: dict[str, str] = _mapping("The grader's comments, by problem id or `overall`.")

    paper: Literal["letter", "a4"] = _key("letter", "The size of the page.")
    fontsize: float = _key(11, "The size of the text, in points.", ge=8, le=14)
    lang: str = _key("en", "The language of the text.", pattern=r"^[A-Za-z]{2,3}(-\w+)*$")
    words: dict[str, str] = _mapping("Your own words for the theme's, such as `figure: Fig.`")
    cover: bool = _key(True, "A cover page, rather than a title block.")
    toc: bool = _key(True, "A table of contents.")
    lof: bool = _key(False, "A list of figures.")
    lot: bool = _key(False, "A list of tables.")
    number_sections: bool = _key(True, "Numbers on headings.")
    page_per_problem: bool = _key(False, "Start each problem on a new page, for Gradescope.")
    appendices: tuple[Appendix, ...] = _key(APPENDICES, "Which to add; true is both, false none.")
    logo: str = _key("", "An image for the cover.")
    css: tuple[str, ...] = _key((), "Style sheets, applied after the theme's.")
    layout: str = _key("", "A Jinja HTML file to use in place of the theme's report.html.")
    reference_doc: str = _key("", "A Word file whose styles `--to docx` takes.")
    bibliography: tuple[str, ...] = _key((), "BibTeX files for [@key] citations.")
    csl: str = _key("", "The style of citations: `ieee`, `apa` or a .csl file.")
    header_includes: tuple[str, ...] = _key((), "LaTeX whose macro definitions apply throughout.")
    execute: dict[str, Any] = _mapping("Default options for every chunk.")
    attach: bool = _key(False, "Attach the sources and the data to the PDF.")
