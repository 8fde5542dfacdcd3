"""Find the names and filters that a job's templates take from outside, without rendering them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from jinja2 import nodes

STATEMENTS = "problem_statement"  # the function that renders the config's statements
_JINJAS_OWN = frozenset({"self", "super", "caller", "varargs", "kwargs"})
_GUARDS = ("defined", "undefined", "default", "d")
_TAKE_UNDEFINED = ("pprint", "items")  # filters
# Jinja lets an unknown name be stored or handed on. It objects only when the value is needed.
_HANDING_ON = (nodes.List, nodes.Tuple, nodes.Dict, nodes.Pair, nodes.Keyword, nodes.Assign)
_SOUGHT = (nodes.Stmt, nodes.Name, nodes.Filter, nodes.Test)


@dataclass(frozen=True)
class Use:
    kind: Literal["name", "filter", "test"]
    name: str
    template: str
    line: int
    is_certain: bool  # every build needs it, whatever the results are


@dataclass(frozen=True)
class _Scope:
    template: str
    names: frozenset[str]
    is_certain: bool

    def doubtful(self) -> "_Scope":
        return replace(self, is_certain=False)

    def knowing(self, names: Iterable[str]) -> "_Scope":
        return replace(self, names=self.names.union(names))


class Uses:
    """`first` are the templates that are rendered directly."""

    def __init__(self, trees: Mapping[str, nodes.Template], first: Iterable[str]) -> None:
        self.found: list[Use] = []
        self.loaded = set[str]()  # the templates that every build compiles
        self._trees = trees
        self._seen = set[tuple[int, _Scope]]()
        self._macros: dict[str, tuple[nodes.Macro, _Scope]] = {}
        # One walk of each tree serves every search, as a preview does this at each save.
        self._parts = {name: list(tree.find_all(_SOUGHT)) for name, tree in trees.items()}
        everything = [part for parts in self._parts.values() for part in parts]
        self._bindings = Counter(_bound_in(everything))
        outermost = _Scope("", _JINJAS_OWN, is_certain=True)
        anywhere = outermost.knowing(self._bindings).doubtful()
        inherits = any(isinstance(part, nodes.Extends) for part in everything)
        self._entered = set[str]()
        for name in first:
            self._enter(name, anywhere if inherits else outermost)
        for name in trees.keys() - self._entered:
            self._enter(name, outermost.doubtful() if name.startswith(":") else anywhere)

    def _enter(self, name: str, outer: _Scope) -> None:
        self._entered.add(name)
        if outer.is_certain:
            self.loaded.add(name)
        if tree := self._trees.get(name):
            parts = self._parts[name]
            own = replace(outer, template=name).knowing([*_set_in(parts), *_guarded_in(parts)])
            self._once(tree, own)

    def _once(self, node: nodes.Template | nodes.Macro, scope: _Scope) -> None:
        if (id(node), scope) not in self._seen:
            self._seen.add((id(node), scope))
            self._visit_all(node.body, scope)

    def _note(self, kind: Literal["name", "filter", "test"], node: nodes.Node, at: _Scope) -> None:
        self.found.append(Use(kind, vars(node)["name"], at.template, node.lineno, at.is_certain))

    def _visit_all(self, children: Iterable[nodes.Node | None], scope: _Scope) -> None:
        for child in filter(None, children):
            self._visit(child, scope)

    def _hand_on(self, children: Iterable[nodes.Node | None], scope: _Scope) -> None:
        for child in filter(None, children):
            is_bare = isinstance(child, nodes.Name | nodes.CondExpr)
            self._visit(child, scope.doubtful() if is_bare else scope)

    def _visit(self, node: nodes.Node, scope: _Scope) -> None:
        match node:
            case nodes.Name(ctx="load") if node.name not in scope.names:
                self._note("name", node, scope)
            case nodes.If() | nodes.CondExpr():
                self._visit(node.test, scope)
                self._visit_all(node.iter_child_nodes(exclude=("test",)), scope.doubtful())
            case nodes.And() | nodes.Or():
                self._visit(node.left, scope)
                self._visit(node.right, scope.doubtful())
            case nodes.Compare():
                if node.ops[0].op in ("in", "notin"):  # nothing is compared with an empty list
                    self._hand_on([node.expr], scope)
                else:
                    self._visit(node.expr, scope)
                self._visit(node.ops[0], scope)
                self._visit_all(node.ops[1:], scope.doubtful())
            case nodes.For():
                self._loop(node, scope)
            case nodes.With():
                self._hand_on(node.values, scope)
                self._visit_all(node.body, scope.knowing(_names_in(node.targets)))
            case nodes.Macro():
                inner = scope.knowing(_names_in(node.args))
                self._macros[node.name] = node, inner
                self._visit_all(node.defaults, inner.doubtful())
                self._once(node, inner.doubtful())
            case nodes.CallBlock():
                self._call_block(node, scope)
            case nodes.Call():
                self._call(node, scope)
            case nodes.Filter() | nodes.Test():
                self._filter(node, scope)
            case nodes.Include() | nodes.Import() | nodes.FromImport() | nodes.Extends():
                self._visit(node.template, scope.doubtful())
                if isinstance(node.template, nodes.Const):
                    self._enter(node.template.value, scope)
            case _ if isinstance(node, _HANDING_ON):
                self._hand_on(node.iter_child_nodes(), scope)
            case _:
                self._visit_all(node.iter_child_nodes(), scope)

    def _loop(self, loop: nodes.For, scope: _Scope) -> None:
        self._visit(loop.iter, scope)
        inner = scope.knowing(["loop", *_names_in([loop.target])])
        is_typed_out = isinstance(loop.iter, nodes.List | nodes.Tuple) and bool(loop.iter.items)
        if loop.test or not is_typed_out:  # the loop may run zero times
            inner = inner.doubtful()
        self._visit_all([loop.test, *loop.body], inner)
        self._visit_all(loop.else_, scope.doubtful())

    def _call_block(self, block: nodes.CallBlock, scope: _Scope) -> None:
        if isinstance(block.call.node, nodes.ExtensionAttribute):  # a claim
            self._visit_all([block.call.args[0], *block.body], scope)
        else:
            self._visit(block.call, scope)
            inner = scope.knowing(_names_in(block.args)).doubtful()
            self._visit_all([*block.defaults, *block.body], inner)

    def _call(self, call: nodes.Call, scope: _Scope) -> None:
        self._visit(call.node, scope)
        name = call.node.name if isinstance(call.node, nodes.Name) else ""
        arguments = call.iter_child_nodes(exclude=("node",))
        if name == "range":
            self._visit_all(arguments, scope)
        else:
            self._hand_on(arguments, scope)
        if name == STATEMENTS and name not in scope.names:
            for template in filter(is_statement, self._trees):
                self._enter(template, _Scope("", _JINJAS_OWN, scope.is_certain))
        elif scope.is_certain and name in self._macros and self._bindings[name] == 1:
            macro, inner = self._macros[name]
            if name in scope.names:
                self._once(macro, inner)

    def _filter(self, node: nodes.Filter | nodes.Test, scope: _Scope) -> None:
        is_test = isinstance(node, nodes.Test)
        self._note("test" if is_test else "filter", node, scope)
        if is_test or node.name in _TAKE_UNDEFINED:
            self._hand_on([node.node], scope)
        else:
            self._visit_all([node.node], scope)
        self._hand_on(node.iter_child_nodes(exclude=("node",)), scope)


def is_statement(template: str) -> bool:
    return template == ":statement" or template.startswith(":problem ")


def _names_in(targets: Iterable[nodes.Node]) -> list[str]:
    names = []
    for target in targets:
        parts = [target] if isinstance(target, nodes.Name) else target.find_all(nodes.Name)
        names += [part.name for part in parts]
    return names


def _set_in(parts: list[nodes.Node]) -> list[str]:
    """The names that `set`, `macro` and `import` define anywhere in the template."""
    names = []
    for part in parts:
        match part:
            case nodes.Assign() | nodes.AssignBlock():
                names += _names_in([part.target])
            case nodes.Macro():
                names.append(part.name)
            case nodes.Import():
                names.append(part.target)
            case nodes.FromImport():
                names += [name if isinstance(name, str) else name[1] for name in part.names]
    return names


def _bound_in(parts: list[nodes.Node]) -> list[str]:
    variables = [part.name for part in parts if isinstance(part, nodes.Name) and part.ctx != "load"]
    return variables + _set_in(parts)


def _guarded_in(parts: list[nodes.Node]) -> list[str]:
    applied = [part for part in parts if isinstance(part, nodes.Filter | nodes.Test)]
    guarded = [each.node for each in applied if each.name in _GUARDS]
    return [node.name for node in guarded if isinstance(node, nodes.Name)]
