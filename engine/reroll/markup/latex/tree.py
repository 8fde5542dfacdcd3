"""Parse text LaTeX with pylatexenc, and read the nodes that it gives."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pylatexenc import latexwalker, macrospec
from pylatexenc.latexwalker import LatexCharsNode, LatexGroupNode, LatexMacroNode

from reroll.markup.latex import syntax, vocabulary
from reroll.text.passage import LIFTED, NUMBER, TEXT

LatexNode = Any
# pylatexenc raises the last two where a command's arguments are cut short.
UNREADABLE = (latexwalker.LatexWalkerError, IndexError, TypeError)


@lru_cache(maxsize=8)
def _context(theorems: tuple[str, ...]) -> Any:
    environments = vocabulary.ENVIRONMENT_ARGUMENTS | dict.fromkeys(theorems, "[")
    context = latexwalker.get_default_latex_context_db()
    context.add_context_category(
        "reroll",
        macros=[macrospec.MacroSpec(*entry) for entry in syntax.ARGUMENTS.items()],
        environments=[macrospec.EnvironmentSpec(*e) for e in environments.items()],
        prepend=True,
    )
    return context


def parse(tex: str, theorems: tuple[str, ...]) -> list[LatexNode]:
    walker = latexwalker.LatexWalker(tex, latex_context=_context(theorems), tolerant_parsing=False)
    return list(walker.get_latex_nodes()[0])


def splits_a_slot(nodes: list[LatexNode]) -> bool:
    """Without braces, TeX takes one character as an argument, which may be a slot's first."""
    texts = (node.chars for node in _descendants(nodes) if isinstance(node, LatexCharsNode))
    return any(text in (TEXT, NUMBER, LIFTED) for text in texts)


def _descendants(nodes: list[LatexNode]) -> Iterator[LatexNode]:
    pending = list(nodes)
    while pending:
        if node := pending.pop():
            yield node
            pending += getattr(node, "nodelist", None) or []
            pending += arguments_of(node) if hasattr(node, "nodeargd") else []


def is_command(node: LatexNode, *names: str) -> bool:
    return isinstance(node, LatexMacroNode) and node.macroname in names


def arguments_of(node: LatexNode) -> list[LatexNode]:
    return list(node.nodeargd.argnlist) if node.nodeargd else []


def option_of(node: LatexNode) -> LatexNode:
    """What is in the square brackets after a command, if anything."""
    return next(iter(arguments_of(node)), None)


def source_of(argument: LatexNode) -> str:
    if argument is None:
        return ""
    text = str(argument.latex_verbatim())
    return text[1:-1] if isinstance(argument, LatexGroupNode) else text


def split_at(nodes: list[LatexNode], is_separator: Any) -> list[list[LatexNode]]:
    """Runs of nodes; each but the first starts with its separator."""
    runs: list[list[LatexNode]] = [[]]
    for node in nodes:
        if is_separator(node):
            runs.append([])
        runs[-1].append(node)
    return runs
