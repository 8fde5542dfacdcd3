"""The code appendix: the files that ran, and the chunks whose code the text leaves out.

It is made once all that is hidden has been dropped, so a chunk in a hidden block is not in it.
"""

from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import find, rewrite
from reroll.errors import Place
from reroll.source.job import Job
from reroll.text.decoding import decode


class PrintedCode:
    """`code in PrintedCode(document)` says whether the pages show all of that code."""

    def __init__(self, document: n.Document) -> None:
        self._lines = _statements("\n".join(block.text for block in find(n.CodeBlock, document)))

    def __contains__(self, code: str) -> bool:
        return _statements(code) in self._lines


def _statements(code: str) -> str:
    """Without blank lines and comments, which is also how knitr's output looks among its code."""
    lines = (line.strip() for line in code.split("\n"))
    return "\n" + "".join(f"{line}\n" for line in lines if line and not line.startswith("#"))


def add_code_appendix(document: n.Document, job: Job) -> n.Document:
    if "code" not in job.config.appendices or job.request.edition == "handout":
        return document
    place = Place(job.source)
    listings = [
        _listing(place, name, "python", decode(job.files[name], name)) for name in job.modules
    ]
    for language, code in _unprinted_code(document).items():
        caption = job.words.fill("hidden_code", language=language.capitalize())
        listings.append(_listing(place, caption, language, code))
    document = rewrite(document, n.Chunk, lambda chunk: ())
    if not listings:
        return document
    title = (n.Text(place, job.words["code"]),)
    heading = n.Heading(place, title, n.Attributes("sec-code", ("appendix", "new-page")), level=1)
    return replace(document, appendices=(heading, *listings, *document.appendices))


def _unprinted_code(document: n.Document) -> dict[str, str]:
    """The chunks by language, less those that the document prints for itself."""
    printed = PrintedCode(document)
    gathered: dict[str, list[str]] = {}
    for chunk in dict.fromkeys(find(n.Chunk, document)):  # a template's loop may repeat one
        if chunk.code not in printed:
            heading = f"# {chunk.label}\n" if chunk.label else ""
            gathered.setdefault(chunk.language, []).append(heading + chunk.code)
    return {language: "\n\n".join(parts) for language, parts in gathered.items()}


def _listing(place: Place, caption: str, language: str, code: str) -> n.Node:
    block = n.CodeBlock(place, (), n.styled_as(language, "listing"), text=code.strip("\n"))
    return n.Float(place, (block,), kind="lst", caption=(n.Text(place, caption),))
