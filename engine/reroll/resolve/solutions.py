"""What belongs to the key, in a document that is both the sheet and its key."""

from collections.abc import Iterator

from reroll.document import nodes as n
from reroll.document.labels import kind_of
from reroll.document.tree import find
from reroll.errors import Fault, nearest

_CLASSES = ("answer", "solution")


def is_solution(node: n.Parent) -> bool:
    """Our `::: answer`, and what Quarto, bookdown and LaTeX call a solution."""
    is_numbered = isinstance(node, n.Div) and kind_of(node.attributes.id) == "sol"
    return is_numbered or any(name in _CLASSES for name in _classes(node))


def doubts(handout: n.Document) -> Iterator[Fault]:
    """Blocks that often hold an answer, but may as well be part of a question."""
    for node in find(n.Parent, *handout.body):
        if what := _doubtful(node):
            hint = "if it is an answer, put it inside `::: answer`; if not, add the class `given`"
            yield Fault(f"students will see this {what}", node.place, hint)


def _doubtful(node: n.Parent) -> str | None:
    classes = _classes(node)
    if "given" in classes:
        return None
    if "proof" in classes:
        return "proof"
    is_details = isinstance(node, n.Element) and node.tag == "details"
    if is_details or node.attributes.values.get("collapse") == "true":
        return "folded block"
    if isinstance(node, n.Div):
        for name in classes:
            if nearest(name, ["solution"], cutoff=0.8):
                return f"`{name}` div"
    return None


def _classes(node: n.Parent) -> list[str]:
    return [name.rstrip(",").lower().removeprefix("latex-") for name in node.attributes.classes]
