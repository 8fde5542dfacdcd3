"""The one way to walk a tree, and to make a changed copy of it."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from functools import cache
from typing import Any, TypeVar

from reroll.document.nodes import Footnote, Link, Node, Nodes, Parent

Root = TypeVar("Root", bound=Node)
Kind = TypeVar("Kind", bound=Node)


class _ChildFields(dict[type[Node], tuple[str, ...]]):
    """The fields that hold children, by class. Every walk asks this, and a dict answers fastest."""

    def __missing__(self, kind: type[Node]) -> tuple[str, ...]:
        self[kind] = tuple(field.name for field in fields(kind) if field.type == Nodes)
        return self[kind]


_child_fields = _ChildFields()


def child_lists(node: Node) -> list[Nodes]:
    return [getattr(node, name) for name in _child_fields[type(node)]]


def _kinds_in(node: Node) -> frozenset[type]:
    """The classes of a node and all that it holds.

    Most passes look for a rare kind, and this lets them skip the rest. A node never changes, so the
    answer is kept on it, and a changed copy has to work out only the parts that are new.
    """
    kinds: frozenset[type] | None = node.__dict__.get("_kinds")
    if kinds is None:
        found: set[type] = {type(node)}
        for name in _child_fields[type(node)]:
            for child in getattr(node, name):
                if _child_fields[type(child)]:
                    found |= _kinds_in(child)
                else:
                    found.add(type(child))
        kinds = node.__dict__["_kinds"] = frozenset(found)
    return kinds


@cache
def _any_is(kinds: frozenset[type], wanted: type) -> bool:
    return any(issubclass(kind, wanted) for kind in kinds)


def _holds(node: Node, kind: type) -> bool:
    return _any_is(_kinds_in(node), kind)


def walk(*nodes: Node) -> Iterator[Node]:
    """The nodes and all that they hold, in reading order."""
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        yield node
        for name in reversed(_child_fields[type(node)]):
            pending.extend(reversed(getattr(node, name)))


def find(kind: type[Kind], *nodes: Node) -> Iterator[Kind]:
    """The nodes of one class, in reading order."""
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if isinstance(node, kind):
            yield node
        names = _child_fields[type(node)]
        if names and _holds(node, kind):
            for name in reversed(names):
                pending.extend(reversed(getattr(node, name)))


def rewrite(root: Root, kind: type[Kind], change: Callable[[Kind], Node | Nodes]) -> Root:
    """A copy in which each node of a kind, below the root, is replaced by what `change` gives.

    Nodes are met in reading order, each before its children. To remove one, give `()`.
    """
    changed: dict[str, Any] = {}
    for name in _child_fields[type(root)]:
        children = getattr(root, name)
        rewritten = rewrite_all(children, kind, change)
        if rewritten is not children:
            changed[name] = rewritten
    return replace(root, **changed) if changed else root


def rewrite_all(nodes: Nodes, kind: type[Kind], change: Callable[[Kind], Node | Nodes]) -> Nodes:
    """As `rewrite`, for a list of nodes. If nothing changes, it gives the same list back."""
    rewritten: list[Node] = []
    has_changed = False
    for node in nodes:
        result = change(node) if isinstance(node, kind) else node
        if isinstance(result, tuple):
            rewritten.extend(rewrite(part, kind, change) for part in result)
        else:
            if _child_fields[type(result)] and _holds(result, kind):
                result = rewrite(result, kind, change)
            rewritten.append(result)
        has_changed = has_changed or result is not node
    return tuple(rewritten) if has_changed else nodes


def repeatable(words: Nodes) -> Nodes:
    """A heading's or a caption's words for a second place: without footnotes, links and labels."""

    def bare(node: Parent) -> Node | Nodes:
        if isinstance(node, Footnote):
            return ()
        if isinstance(node, Link):
            return repeatable(node.children)
        return node.with_id("")

    return rewrite_all(words, Parent, bare)
