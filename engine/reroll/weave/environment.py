"""Jinja, set up so that what it renders is a Fragment and what it prints is placed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from types import CodeType
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.filters import do_indent
from jinja2.utils import missing
from jinja2.visitor import NodeTransformer
from markupsafe import Markup

from reroll.errors import ReportError, suggest
from reroll.source.job import Job
from reroll.text.decoding import printable
from reroll.weave import printings, syntax
from reroll.weave.claims import Claims
from reroll.weave.filters import FILTERS, ROUND
from reroll.weave.fragments import Block, Fragment, keeping_fragments, method_of
from reroll.weave.placing import Placer, as_text
from reroll.weave.tables import table

JOINED, CURRENT = "_joined", "_current"  # the filters that `_Rewriter` calls


@dataclass(frozen=True)
class Source:
    text: str
    chunks_above: tuple[int, ...]  # each line
    notes_printings: bool = False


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
    """Jinja reads NumPy's `x[:, :n]`, but writes Python for it that does not compile."""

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


class Environment(jinja2.Environment):
    code_generator_class = _Compiler

    def __init__(self, sources: Mapping[str, Source], placer: Placer) -> None:
        super().__init__(
            *(syntax.DO, syntax.DONE, syntax.SHOW, syntax.SHOWN, syntax.SKIP, syntax.SKIPPED),
            loader=_Loader(sources),
            undefined=_Missing,
            extensions=[Claims],
            # With the context, as otherwise Jinja would place constants while it compiles.
            finalize=jinja2.pass_context(lambda _, value: placer.place(value)),
            optimized=False,
        )
        self.placer = placer
        self.concat = self._rendered  # type: ignore[method-assign]
        self.filters = {name: keeping_fragments(each) for name, each in self.filters.items()}
        self.filters |= FILTERS
        self.filters |= {
            "round": ROUND,
            "table": partial(table, placer),
            "join": self._join,
            "markdown": self._markdown,
            "safe": self._markdown_as_it_is,
            "indent": _indent,
            syntax.INDENT: _under_margin,
            printings.NOTED: partial(printings.noted, placer),
            JOINED: lambda parts: placer.joined(*parts),
        }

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
        return self._markdown_as_it_is(value if isinstance(value, Block) else as_text(value))

    def _markdown_as_it_is(self, value: Any) -> Fragment:
        if isinstance(value, Fragment | Block):
            return Fragment(self.placer.place(value), self.placer)
        return Fragment(printable(str(value)), self.placer)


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
        if source.notes_printings:
            printings.add_notes(tree)
            tree.set_environment(jinja)
        if "~" in source.text or source.chunks_above:  # or the long walk would change nothing
            _Rewriter(source).visit(tree).set_environment(jinja)
        _compiled[name] = source, jinja.compile(tree, name, name)
    return _compiled[name][1]


class _Rewriter(NodeTransformer):
    """Send through a filter the two things that Jinja offers no other hook for."""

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
    """Says what a value does have, when it is asked for a part that it lacks."""

    def __init__(self, hint: str | None = None, obj: Any = missing, name: Any = None, **named: Any):
        if not hint and obj is not missing and isinstance(name, str):
            parts = public(map(str, obj) if isinstance(obj, Mapping) else dir(obj))
            hint = f"this value has no `{name}`; {suggest(name, parts)}".removesuffix("; ")
        super().__init__(hint, obj, name, **named)


def public(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.startswith("_")]
