"""Recognise the solutions in a document that holds both the questions and their answers."""

from reroll.document import nodes as n
from reroll.document.labels import kind_of

MARKS = ("answer", "solution")


def is_solution(node: n.Parent) -> bool:
    """Our `::: answer`, and what Quarto, bookdown and LaTeX call a solution."""
    classes = classes_of(node)
    if "answer" in classes:
        return True
    is_numbered = isinstance(node, n.Div) and kind_of(node.attributes.id) == "sol"
    return (is_numbered or "solution" in classes) and "given" not in classes


def classes_of(node: n.Parent) -> list[str]:
    return [name.rstrip(",").lower().removeprefix("latex-") for name in node.attributes.classes]


def as_title(node: n.Node) -> tuple[int, n.Node]:
    """The level of a heading, `<h2>` or tab title (else 0), and the node with its attributes."""
    title = node.children[0] if isinstance(node, n.Paragraph) and node.children else node
    if isinstance(title, n.Heading):
        return title.level, title
    if isinstance(title, n.Element) and title.tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
        return int(title.tag[1]), title
    if isinstance(node, n.Paragraph) and "callout-title" in node.attributes.classes:
        return 1, title  # the tabs of a set are all on one level
    return 0, node
