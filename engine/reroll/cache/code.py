"""Read the user's code to make a cache key, and to find what stops it being cached."""

import ast
import re
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePosixPath

# With one of these, code can use a function without naming it, or read its comments.
_INTROSPECTION = re.compile(r"(globals|eval|exec|__import__|inspect|sys\.modules)(\..*)?")
_CLOCK = re.compile(
    r"time\.(time|perf_counter|process_time|thread_time|monotonic|clock_gettime)(_ns)?"
    r"|time\.(localtime|gmtime|ctime|asctime|strftime)|timeit\..*|.*\.(now|utcnow|today)"
    r"|.*\.(st_[amc]time(_ns)?|get[amc]time)"
)
_CHANCE = re.compile(r"secrets\..*|uuid\.uuid[1467]|os\.(urandom|getpid)")
_SETTER = re.compile(r"set|register|define|enable|disable|use$")
# Calls made for an effect that a later step cannot notice, or that the cache records.
_HARMLESS = re.compile(
    r"time\.sleep|gc\.collect|sys\.audit|warnings\.warn|(numpy\.)?random\..*|numpy\.save.*"
    r"|(reroll|logging|os|shutil|pathlib|sys\.stdout|sys\.stderr|IPython\.display)\..*"
)
_REGISTRY_MAKERS = ("UnitRegistry", "get_application_registry")  # a registry holds pint's settings
_IS_SCRIPT = "__name__ == '__main__'"
_PLOTTING = ("matplotlib.pyplot", "matplotlib.rc", "seaborn")  # each figure starts from one style


class Code:
    """The user's modules and chunks, less the marked functions that a step cannot be using."""

    def __init__(self, texts: Mapping[str, str], optional: Collection[str] = ()) -> None:
        """`optional` are results and figures. Each is left out unless the rest names it."""
        self.texts = texts
        self.statements = _analysed(tuple(texts.values()))
        self.is_introspective = any(each.is_introspective for each in self.statements)
        if not self.is_introspective:
            self._leave_out(optional)

    def key(self) -> list[str]:
        """Comments and layout do not count."""
        if self.is_introspective:
            return list(self.texts.values())
        return [statement.key for statement in self.statements]

    def strings(self) -> set[str]:
        return {text for statement in self.statements for text in statement.strings}

    def why_unrepeatable(self) -> str:
        return next(filter(None, (each.why_unrepeatable for each in self.statements)), "")

    def library_setting(self, at_top_too: bool = False) -> str:
        """A library setting that a function changes. Top-level code may, as it always runs."""
        settings = [statement.library_setting(at_top_too) for statement in self.statements]
        own = {part for file in self.texts for part in PurePosixPath(file).with_suffix("").parts}
        for statement in self.statements:
            calls = statement.calls_for_effect()
            settings += [name for name in calls if name.partition(".")[0] not in own]
        return next(filter(None, settings), "")

    def _leave_out(self, optional: Collection[str]) -> None:
        left_out = {each: each.defines for each in self.statements if each.defines in optional}
        added = [each for each in self.statements if each not in left_out]
        while added:
            named = self._own_names(added)
            added = [each for each, name in left_out.items() if name in named]
            left_out = {each: name for each, name in left_out.items() if name not in named}
        self.statements = [each for each in self.statements if each not in left_out]

    def _own_names(self, statements: list["_Statement"]) -> set[str]:
        """`np.histogram` does not name a figure called `histogram`, but `plots.histogram` may."""
        own = {"simulation", *(PurePosixPath(file).stem for file in self.texts)}
        named = {name for statement in statements for name in statement.parameters}
        for name in {name for statement in statements for name in statement.names}:
            *owners, last = name.split(".")
            if not owners or own & set(owners):
                named.add(last)
        return named


class _Statement:
    """What a top-level statement says. Every step asks, so it is worked out once."""

    def __init__(self, tree: ast.stmt, origins: Mapping[str, str]) -> None:
        self._origins = origins
        self._nodes = nodes = _walked(tree)
        self.key = ast.dump(tree)
        self.defines = (
            tree.name if isinstance(tree, ast.FunctionDef) and _only_defines(tree) else ""
        )
        self.parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
        kinds = ast.Name | ast.Attribute
        self.names = {self._full_name(node) for node in nodes if isinstance(node, kinds)}
        self.is_introspective = any(map(_INTROSPECTION.fullmatch, self.names))
        self.strings = set(map(_joined_strings, nodes)) - {""}
        self.why_unrepeatable = next(filter(None, map(self._why_unrepeatable, nodes)), "")

    def library_setting(self, at_top_too: bool) -> str:
        functions = [node for node in self._nodes if isinstance(node, ast.FunctionDef)]
        for node in self._nodes if at_top_too else _nodes(functions):
            match node:
                case ast.Expr(ast.Call(ast.Attribute(attr=verb) | ast.Name(id=verb) as target)):
                    if not _SETTER.match(verb):
                        continue
                case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()) as target:
                    pass
                case _:
                    continue
            name = self._full_name(target)
            if _root(target) in self._origins and not name.startswith(_PLOTTING):
                return name
        return ""

    def calls_for_effect(self) -> Iterator[str]:
        """Calls of imported functions that can only be changing a setting, whatever their names.

        Their value is dropped, and they get none of the caller's variables to change or to save.
        """
        variables = self.parameters | {
            node.id
            for node in self._nodes
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        for node in _nodes([node for node in self._nodes if isinstance(node, ast.FunctionDef)]):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                name = self._full_name(node.value)
                is_harmless = _HARMLESS.fullmatch(name) or name.startswith(_PLOTTING)
                is_imported = _root(node.value) in self._origins
                if is_imported and not is_harmless and variables.isdisjoint(_roots(node)):
                    yield name

    def _why_unrepeatable(self, node: ast.AST) -> str:
        name = self._full_name(node.func if isinstance(node, ast.Call) else node)
        # SimPy's `env.now` is neither called nor imported.
        if isinstance(node, ast.Call) or _root(node) in self._origins or ".st_" in name:
            if _CLOCK.fullmatch(name):
                return f"it reads the clock (`{name}`)"
            if _CHANCE.fullmatch(name):
                return f"it calls `{name}`, which no seed repeats"
        if isinstance(node, ast.Call) and re.search("(?i)date|time|period", name):
            texts = {_string(argument).lower() for argument in node.args}
            if texts & {"now", "today"}:
                return f"it reads the clock (`{name}`)"
        return ""

    def _full_name(self, node: ast.AST) -> str:
        """`np.seterr` is `numpy.seterr`, and `getcontext().prec` is `decimal.getcontext.prec`."""
        match node:
            case ast.Name(id=name):
                return self._origins.get(name, name)
            case ast.Attribute(value=owner, attr=name):
                return f"{self._full_name(owner)}.{name}"
            case ast.Call(func=inner) | ast.Subscript(value=inner):
                return self._full_name(inner)
        return ""


@lru_cache(maxsize=8)
def _analysed(texts: tuple[str, ...]) -> list[_Statement]:
    trees = [tree for text in texts for tree in _statements(text)]
    origins = dict(_origins(trees))
    return [
        _statement(tree, tuple((name, origins[name]) for name in _roots(tree) if name in origins))
        for tree in trees
    ]


@lru_cache(maxsize=4096)
def _statement(tree: ast.stmt, origins: tuple[tuple[str, str], ...]) -> _Statement:
    return _Statement(tree, dict(origins))


@lru_cache(maxsize=4096)
def _roots(tree: ast.stmt) -> list[str]:
    return sorted({node.id for node in _walked(tree) if isinstance(node, ast.Name)})


@lru_cache(maxsize=256)
def _statements(text: str) -> list[ast.stmt]:
    try:
        body = ast.parse(text).body
    except (SyntaxError, ValueError):  # a chunk with IPython's magics, so take what lines parse
        body = [ast.Expr(ast.Constant(text))]
        for line in text.split("\n"):
            with suppress(SyntaxError, ValueError):
                body += ast.parse(re.sub(r"^\s*(%+\w+\s*)?", "", line)).body
    return body


def module_text(text: str) -> str:
    """The text without the block that runs only when the module is a script."""
    match _statements(text):
        case [*_, ast.If(test, orelse=[]) as last] if ast.unparse(test) == _IS_SCRIPT:
            return "\n".join(text.split("\n")[: last.lineno - 1])
    return text


def _nodes(statements: Collection[ast.stmt]) -> Iterator[ast.AST]:
    for statement in statements:
        yield from _walked(statement)


@lru_cache(maxsize=4096)
def _walked(statement: ast.stmt) -> list[ast.AST]:
    return [node for node in ast.walk(statement) if not isinstance(node, ast.expr_context)]


def _origins(statements: list[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Each imported name, with its full name."""
    for node in _nodes(statements):
        if isinstance(node, ast.Import):
            for alias in node.names:
                package = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (package, package)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
            if ast.unparse(node.value.func).endswith(_REGISTRY_MAKERS):
                yield _root(node.targets[0]), "pint.UnitRegistry"
        elif isinstance(node, ast.ImportFrom):
            names = {alias.asname or alias.name: alias.name for alias in node.names}
            if "*" in names and node.module == "time":
                names = {name: name for name in dir(time)}
            yield from ((local, f"{node.module}.{name}") for local, name in names.items())


def _only_defines(function: ast.FunctionDef) -> bool:
    """Whether nothing runs at its `def` but our own decorator."""
    calls = [node for node in ast.walk(function.args) if isinstance(node, ast.Call)]
    return len(function.decorator_list) == 1 and not calls


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _joined_strings(node: ast.AST) -> str:
    """A string, or those that are joined, as in `Path("..") / "data"`, as one path."""
    parts = node.args if isinstance(node, ast.Call) else _divided(node)
    return "/".join(filter(None, map(_string, parts)))


def _divided(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        left = node.left.args if isinstance(node.left, ast.Call) else _divided(node.left)
        return [*left, node.right]
    return [node]


def _string(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
