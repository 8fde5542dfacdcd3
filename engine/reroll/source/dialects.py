"""The kinds of file that reroll builds, and all the ways in which they differ.

Another tool's document means what that tool says it means. Code asks a job's dialect about the one
difference that it cares for, and never looks at the file's suffix.
"""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal


@dataclass(frozen=True)
class Dialect:
    name: Literal["reroll", "quarto", "rmarkdown", "jupyter"]  # markup/dialects.py has its rules
    is_config: bool = False  # It names a template, where a document holds its own text.
    has_cells: bool = False
    has_jinja: bool = True
    # What its own tool gets past is a warning here, and not an error.
    forgives_faults: bool = False
    # It may use Markdown inside HTML, `$` as TeX does, and Quarto's kinds of proof.
    has_loose_markup: bool = False
    has_markdown_title: bool = False  # and subtitle, authors and date
    # A value in a line of text is typeset, where other tools print it as Python does.
    typesets_values: bool = True
    lists_all_code: bool = True  # in an appendix, unless `appendices` says otherwise
    # R gets its params, figure size and output format as the document's own tool would give them.
    has_knitr_defaults: bool = False
    has_knitr_engines: bool = False  # Chunks in such languages as bash and SQL go to knitr.
    has_text_references: bool = False  # bookdown's `(ref:name)`
    cites_by_author: bool = False  # Without `csl`, a citation is "(Cedar 1998)" and not "[1]".
    has_projects: bool = False  # `_quarto.yml` applies to it.


MARKDOWN = Dialect("reroll")
CONFIG = replace(MARKDOWN, is_config=True)
QUARTO = Dialect(
    "quarto",
    has_jinja=False,
    forgives_faults=True,
    has_loose_markup=True,
    has_markdown_title=True,
    typesets_values=False,
    lists_all_code=False,
    has_knitr_defaults=True,
    cites_by_author=True,
    has_projects=True,
)
RMARKDOWN = replace(
    QUARTO, name="rmarkdown", has_knitr_engines=True, has_text_references=True, has_projects=False
)
JUPYTER = replace(QUARTO, name="jupyter", has_cells=True)

BY_SUFFIX = {
    ".yaml": CONFIG,
    ".yml": CONFIG,
    ".md": MARKDOWN,
    ".markdown": MARKDOWN,
    ".qmd": QUARTO,
    ".rmd": RMARKDOWN,
    ".ipynb": JUPYTER,
}
CONFIG_SUFFIXES = tuple(suffix for suffix, dialect in BY_SUFFIX.items() if dialect.is_config)


def dialect_of(file: str) -> Dialect:
    """A template may have any suffix, and is then our own Markdown."""
    return BY_SUFFIX.get(PurePosixPath(file).suffix.lower(), MARKDOWN)
