"""Our Jinja environment. It renders to a Fragment, and puts each printed value in a slot."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from types import CodeType
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.filters import do_float, do_indent, do_int
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import missing
from jinja2.visitor import NodeTransformer
from markupsafe import Markup

from reroll.errors import ReportError, suggest
from reroll.source.config.number_texts import NumberText
from reroll.source.job import Job
from reroll.text.decoding import printable
from reroll.weave import printed_values, syntax
from reroll.weave.claims import DEFERRED, Claims
from reroll.weave.fragments import Block, Fragment, keeping_fragments, method_of
from reroll.weave.numbers.cautions import cautions_of, propagating_cautions, with_cautions_of
from reroll.weave.numbers.filters import FILTERS, ROUND
from reroll.weave.placing import Placer, as_text
from reroll.weave.tables.filter import table

JOINED, CURRENT = "_joined", "_current"  # the filters that `_Rewriter` calls


@dataclass(frozen=True)
class Source:
    text: str
    chunks_above: tuple[int, ...]  # for each line, how many chunks come before it
    notes_printed_values: bool = False


def sources_of(job: Job) -> dict[str, Source]:
    sources = {}
    lines = 0
    for name, template in job.document.templates.items():
        chunks_above = template.chunks_above if job.document.chunks else ()
        text = syntax.jinja_source(template, lines)
        sources[name] = Source(text, chunks_above, not job.attaches_sources)
        lines += len(template.places)
    return sources


# A sweep weaves the same templates a thousand times.
_compiled: dict[str, tuple[Source, CodeType]] = {}


class _Compiler(CodeGenerator):
    """Python for claims, for arithmetic, and for NumPy's `x[:, :n]`, which Jinja miswrites."""

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        if isinstance(node.node, nodes.ExtensionAttribute) and node.node.name == DEFERRED:
            self.write("(lambda: ")
            self.visit(node.args[0], frame)
            self.write(")")
        else:
            super().visit_Call(node, frame, forward_caller=forward_caller)

    def _write_arithmetic(self, node: nodes.BinExpr, frame: Frame) -> None:
        self.write(f"environment.binary_operation({node.operator!r}, ")
        self.visit(node.left, frame)
        self.write(", ")
        self.visit(node.right, frame)
        self.write(")")

    visit_Add = visit_Sub = visit_Mul = visit_Div = _write_arithmetic
    visit_FloorDiv = visit_Mod = visit_Pow = _write_arithmetic

    def visit_Tuple(self, node: nodes.Tuple, frame: Frame) -> None:
        if not any(isinstance(item, nodes.Slice) for item in node.items):
            super().visit_Tuple(node, frame)
            return
        self.write("(")
        for item in node.items:
            if isinstance(item, nodes.Slice):
                self._write_slice(item, frame)
            else:
                self.visit(item, frame)
            self.write(", ")
        self.write(")")

    def _write_slice(self, node: nodes.Slice, frame: Frame) -> None:
        self.write("slice(")
        for part in (node.start, node.stop, node.step):
            self.visit(part or nodes.Const(None), frame)
            self.write(", ")
        self.write(")")


class _Context(Context):
    def call(self, function: Any, /, *arguments: Any, **named: Any) -> Any:
        return propagating_cautions(partial(super().call, function))(*arguments, **named)


class Environment(jinja2.Environment):
    context_class = _Context
    code_generator_class = _Compiler

    def __init__(self, sources: Mapping[str, Source], placer: Placer) -> None:
        super().__init__(
            *(syntax.DO, syntax.DONE, syntax.SHOW, syntax.SHOWN, syntax.SKIP, syntax.SKIPPED),
            loader=_Loader(sources),
            undefined=_Missing,
            extensions=[Claims],
            # `pass_context` stops Jinja from calling this on constants at compile time.
            finalize=jinja2.pass_context(lambda _, value: placer.place(value)),
            optimized=False,
        )
        self.placer = placer
        self.concat = self._rendered  # type: ignore[method-assign]
        self.filters = {name: keeping_fragments(each) for name, each in self.filters.items()}
        self.filters |= {"int": _strict(do_int), "float": _strict(do_float)} | FILTERS
        self.filters["round"] = ROUND
        self.filters = {name: propagating_cautions(each) for name, each in self.filters.items()}
        self.filters |= {
            "table": partial(table, placer),
            "join": self._join,
            "markdown": self._markdown,
            "safe": self._markdown_as_it_is,
            "indent": _indent,
            syntax.INDENT: _under_margin,
            printed_values.NOTED: partial(printed_values.noted, placer),
            JOINED: lambda parts: placer.joined(*parts),
        }

    def binary_operation(self, sign: str, left: Any, right: Any) -> Any:
        """Do arithmetic and keep the operands' cautions, which `"%.2f" % wait` would lose."""
        made = SandboxedEnvironment.default_binop_table[sign](left, right)
        return with_cautions_of(made, left, *(right if isinstance(right, tuple) else [right]))

    def getattr(self, obj: Any, attribute: str) -> Any:
        if not isinstance(obj, Fragment):
            return super().getattr(obj, attribute)
        if hasattr(str, attribute):
            return method_of(obj, attribute)
        return self.undefined(obj=str(obj), name=attribute)

    def _rendered(self, pieces: Iterable[str]) -> Fragment:
        markdown = (piece.markdown if isinstance(piece, Fragment) else piece for piece in pieces)
        return Fragment("".join(markdown), self.placer)

    def _join(self, items: Any, separator: str = "", attribute: Any = None) -> Fragment:
        """Jinja's `join`, with each item placed rather than pasted."""
        if attribute is not None:
            items = [self.getitem(item, attribute) for item in items]
        markdown = self._markdown_as_it_is(separator).markdown
        return Fragment(markdown.join(map(self.placer.place, items)), self.placer)

    def _markdown(self, value: Any) -> Fragment:
        text = value if isinstance(value, Block) else with_cautions_of(as_text(value), value)
        return self._markdown_as_it_is(text)

    def _markdown_as_it_is(self, value: Any) -> Fragment:
        if isinstance(value, Fragment | Block):
            return Fragment(self.placer.place(value), self.placer)
        mark = self.placer.mark(cautions_of(value)) if cautions_of(value) else ""
        return Fragment(printable(str(value)) + mark, self.placer)


def _strict(convert: Callable[..., Any]) -> Callable[..., Any]:
    """Jinja's `int` and `float` turn text such as the param `1/6` into 0. Refuse it instead."""

    def checked(value: Any, *arguments: Any, **named: Any) -> Any:
        has_default = arguments or named
        if isinstance(value, NumberText) and not has_default and convert(value, None) is None:
            value.refuse()
        return convert(value, *arguments, **named)

    return keeping_fragments(checked)


def _indent(value: Any, *arguments: Any, **named: Any) -> Any:
    if isinstance(value, Fragment):
        return value.respaced(lambda text: do_indent(text, *arguments, **named))
    return value if isinstance(value, Block) else do_indent(value, *arguments, **named)


def _under_margin(value: Any, margin: str) -> Any:
    """Markdown that is placed inside a list item stays inside it."""
    if isinstance(value, Fragment):
        return Fragment(value.markdown.replace("\n", f"\n{margin}"), value.placer)
    return value.replace("\n", Markup(f"\n{margin}")) if isinstance(value, Markup) else value


class _Loader(jinja2.BaseLoader):
    def __init__(self, sources: Mapping[str, Source]) -> None:
        self.sources = sources

    def load(self, environment: jinja2.Environment, name: str, globals: Any = None) -> Any:
        if name not in self.sources:
            raise ReportError(f"cannot include `{name}`", hint="name the file in quotes")
        code = compiled(environment, name, self.sources[name])
        return jinja2.Template.from_code(environment, code, globals or {})


def compiled(
    jinja: jinja2.Environment, name: str, source: Source, tree: nodes.Template | None = None
) -> CodeType:
    """`tree` saves parsing the source again, and is changed."""
    if name not in _compiled or _compiled[name][0] != source:
        tree = tree or jinja.parse(source.text, name, name)
        if source.notes_printed_values:
            printed_values.add_notes(tree)
            tree.set_environment(jinja)
        if "~" in source.text or source.chunks_above:  # skip the slow walk if it is not needed
            _Rewriter(source).visit(tree).set_environment(jinja)
        _compiled[name] = source, jinja.compile(tree, name, name)
    return _compiled[name][1]


class _Rewriter(NodeTransformer):
    """Turn `~` and each read of a name into filter calls, as Jinja has no hook for them."""

    def __init__(self, source: Source) -> None:
        self.chunks_above = source.chunks_above

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        parts = nodes.List([self.visit(part) for part in node.nodes], lineno=node.lineno)
        return _filtered(parts, JOINED)

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        if node.ctx != "load" or not self.chunks_above:
            return node
        line = min(node.lineno or 1, len(self.chunks_above))
        return _filtered(node, CURRENT, nodes.Const(self.chunks_above[line - 1]))


def _filtered(value: nodes.Expr, name: str, *arguments: nodes.Expr) -> nodes.Node:
    return nodes.Filter(value, name, list(arguments), [], None, None, lineno=value.lineno)


class _Missing(jinja2.StrictUndefined):
    """An undefined attribute or key, whose error suggests the ones that exist."""

    def __init__(self, hint: str | None = None, obj: Any = missing, name: Any = None, **named: Any):
        if not hint and obj is not missing and isinstance(name, str):
            parts = public(map(str, obj) if isinstance(obj, Mapping) else dir(obj))
            hint = f"this value has no `{name}`; {suggest(name, parts)}".removesuffix("; ")
        super().__init__(hint, obj, name, **named)


def public(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.startswith("_")]
