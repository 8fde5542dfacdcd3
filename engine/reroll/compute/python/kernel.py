"""Run a document's Python chunks in order, in one namespace."""

import ast
import decimal
import importlib
import inspect
import io
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from types import ModuleType
from typing import Any

import matplotlib
import numpy as np

import reroll
from reroll.compute import figures, outputs
from reroll.compute.claim_calls import ClaimCalls
from reroll.compute.copies import own_copy, snapshot
from reroll.compute.failures import users_code
from reroll.compute.outputs import ChunkResult, Output, OutputLimitReached, Transcript
from reroll.compute.python import child_output, displays
from reroll.compute.python.bundles import best_output
from reroll.compute.simulation import Simulation, cover_fields
from reroll.compute.workspace import remember_source
from reroll.errors import Place, ReportError
from reroll.source.config.number_texts import holds_number_text
from reroll.source.formats import chunks
from reroll.source.formats.chunks import Chunk
from reroll.source.job import Job
from reroll.stats.cautioned_numbers import Sentence
from reroll.stats.estimates import Estimate
from reroll.stats.streams import seed_globals, stream
from reroll.stats.unseeded import unseeded_from

# Any other library may ask for IPython's shell, or display through it.
_NEED_NO_SHELL = {*sys.stdlib_module_names, "matplotlib", "numpy", "pandas", "reroll", "scipy"}
_COMMENTS_ABOVE_MAGIC = re.compile(r"(?>(?:[ \t]*(?:#.*)?\n)*)(?=%%)")  # Colab allows them


class Params(dict[str, Any]):
    """`params["n"]`, or `params.n`."""

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(f"there is no param `{name}`")


class Kernel:
    def __init__(self, job: Job, simulation: Simulation, draws: bool) -> None:
        self.job, self.draws = job, draws
        self.params = Params({name: own_copy(value) for name, value in simulation.params.items()})
        self.params["seed"] = job.seed
        self.module = ModuleType("__main__")
        self.namespace = vars(self.module)
        self._claim_calls: ClaimCalls | None = None
        if any("claim" in chunk.code.text for chunk in job.document.chunks):
            self.namespace["claim"] = reroll.claim  # first, so that the user's own names win
            self._claim_calls = ClaimCalls()
        self.namespace |= simulation.helpers() | self.params
        self.namespace |= {name: own_copy(value) for name, value in simulation.results().items()}
        self.namespace |= {"params": self.params, "report": cover_fields(job)}
        self.namespace["display"] = self._display
        self.namespace["rng"] = stream(job.seed, "<chunks>")
        self.bindings: dict[str, int] = {}  # how many chunks set each name
        self.timings: list[Place] = []  # the chunks that print how long they took
        self._rewritten: dict[str, str] = {}
        self._notices: set[str] = set()
        self._on_demand = ExitStack()  # closes the next two, if a chunk has needed them
        self._shell: Any = None
        self._event_loop: Any = None
        self._children: child_output.ChildOutput | None = None
        self._filename = ""  # of the chunk that is running
        self._lines_above = 0

    @contextmanager
    def session(self) -> Iterator[None]:
        seed_globals(self.job.seed, "<chunks>")
        with ExitStack() as stack:
            stack.enter_context(unseeded_from(self.job.seed, "<chunks>"))
            stack.enter_context(figures.style(self.job))
            stack.enter_context(warnings.catch_warnings())
            stack.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
            sys.modules["__main__"] = self.module  # as in Jupyter, so that pickle finds its classes
            stack.callback(displays.reset_pandas)
            if not self.job.document.tag_words:  # no template will call the chunks' functions
                stack.enter_context(np.printoptions())
                stack.enter_context(np.errstate(**np.geterr()))
                stack.enter_context(decimal.localcontext())
            self._children = stack.enter_context(child_output.caught())
            stack.enter_context(self._on_demand)
            yield

    def shell(self) -> Any:
        """IPython's, started when it is first needed."""
        if not self._shell:
            from reroll.compute.python.shell import started

            self._shell = self._on_demand.enter_context(started(self.module, self._run_body))
        return self._shell

    @outputs.noting_cautions
    def run(self, number: int, chunk: Chunk) -> ChunkResult:
        before = dict(self.namespace)
        code = self._with_params(chunk)
        draws = self.draws and chunk.options.include and chunk.options.output
        transcript = Transcript(draws, self.job.words, self._children)
        transcript.shows_children = chunk.options.stdout
        self._filename = f"<chunk {number}>"
        self._lines_above = 0
        with users_code(self.job, lambda: chunk.place), _recording(transcript, chunk):
            try:
                if chunk.inline:
                    value = self._inline(self._execute(code))
                    transcript.catch_up()
                    notices = (each for each in transcript.finish() if each.kind == "notice")
                    return ChunkResult(code, (value, *notices))
                self._run_body(self._with_params(chunk, for_running=True))
                transcript.catch_up()
            except OutputLimitReached:
                pass
            except Exception as error:
                if not chunk.options.error:
                    raise
                transcript.add("error", f"{type(error).__name__}: {error}")
            if transcript.was_stopped:
                message = "this chunk printed too much, and was stopped before its end"
                raise ReportError(message, chunk.place, "print less, or end the loop")
            transcript.show_figures()
        if transcript.is_timed:
            self.timings.append(chunk.place)
        for name, value in self.namespace.items():
            if name not in before or before[name] is not value:
                self.bindings[name] = self.bindings.get(name, 0) + 1
        for name in chunks.parameters(chunk):
            self.params[name] = self.namespace.get(name)
        if code != chunk.code.text:
            self._rewritten[chunk.code.text] = code
        shown = transcript.finish()
        if re.search(r"(?m)^%%capture(?!.*--no-display)", code):  # figures bypass IPython
            shown = tuple(output for output in shown if output.kind in ("text", "notice"))
        return ChunkResult(code, tuple(map(self._as_it_ran, self._without_repeats(shown))))

    def _without_repeats(self, shown: tuple[Output, ...]) -> Iterator[Output]:
        for output in shown:
            if output.kind == "notice":
                if output.content in self._notices:
                    continue
                self._notices.add(output.content)
            yield output

    def _as_it_ran(self, output: Output) -> Output:
        """A document that lists its own source must not show a seed that it did not use."""
        for typed, ran in self._rewritten.items() if output.kind in ("text", "markdown") else ():
            output = Output(output.kind, output.content.replace(typed, ran))
        return output

    def _run_body(self, code: str) -> Any:
        """Run a chunk, or what stands under a cell magic, and show its last value."""
        value = self._execute(code)
        if value is not None:
            self._show(value)
        return value

    def _show(self, value: Any) -> None:
        transcript = outputs.current.get()
        if transcript and isinstance(value, Sentence):
            transcript.publish(Output("html", value._repr_html_()))
        elif transcript and isinstance(value, Estimate) and not self._shell:  # saves starting it
            transcript.publish(Output("text", str(value)))
        elif transcript:
            displays.show(value, transcript, bool(self._shell), self.shell)

    def _display(self, *values: Any, **options: Any) -> Any:
        if options:
            self.shell()
            return importlib.import_module("IPython.display").display(*values, **options)
        for value in values:
            self._show(value)
        return None

    def _inline(self, value: Any) -> Output:
        if any(hasattr(value, f"_repr_{form}_") for form in ("markdown", "latex")):
            bundle, _ = self.shell().display_formatter.format(value)
            shown = best_output(bundle)
            if shown.kind == "markdown":
                return Output("markdown", re.sub(r"(?s)\A\$(\$.*\$)\$\Z", r"\1", shown.content))
        return Output("value", snapshot(value))

    def _execute(self, code: str) -> Any:
        """Run code, and give the value of its last statement if Jupyter would show it."""
        code = "\n" * self._lines_above + code
        try:
            tree = ast.parse(code, self._filename)
        except SyntaxError:  # only then, as a line of a string may start with % too
            code = self._as_python(code)
            tree = ast.parse(code, self._filename)
        remember_source(self._filename, code)
        self._prepare_for(tree)
        if self._claim_calls:
            self._claim_calls.visit(tree)
        if self._shell and self._shell.ast_node_interactivity == "all":
            self._run_all_but_last(tree)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr) or _is_silenced(code, last):
            return self._evaluate(tree, "exec")
        tree.body.pop()
        self._evaluate(tree, "exec")
        return self._evaluate(ast.Expression(last.value), "eval")

    def _run_all_but_last(self, tree: ast.Module) -> None:
        """Take those statements out of the tree, and show the value of each expression."""
        while len(tree.body) > 1:
            statement = tree.body.pop(0)
            if not isinstance(statement, ast.Expr):
                self._evaluate(ast.Module([statement], []), "exec")
            elif (value := self._evaluate(ast.Expression(statement.value), "eval")) is not None:
                self._show(value)

    def _as_python(self, code: str) -> str:
        """IPython's syntax as Python, on the same lines."""
        above = _COMMENTS_ABOVE_MAGIC.match(code) or re.match(r"(?:[ \t]*\n)*", code)
        assert above
        count = above[0].count("\n")
        self._lines_above = count + 1  # for the body of a cell magic
        return "\n" * count + str(self.shell().transform_cell(code[above.end() :]))

    def _prepare_for(self, tree: ast.Module) -> None:
        packages = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                packages |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                packages.add(node.module.partition(".")[0])
            elif isinstance(node, ast.Name) and node.id == "get_ipython":
                packages.add("IPython")
        if packages - _NEED_NO_SHELL:
            self.shell()
        if "pandas" in packages:
            with suppress(ImportError):  # the chunk's own import will say so, at its line
                importlib.import_module("pandas")
            displays.set_up_pandas()

    def _evaluate(self, tree: ast.Module | ast.Expression, mode: str) -> Any:
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        compiled = compile(tree, self._filename, mode, flags, dont_inherit=True)
        value = eval(compiled, self.namespace)
        if not compiled.co_flags & inspect.CO_COROUTINE:
            return value
        if not self._event_loop:
            import asyncio

            self._event_loop = self._on_demand.enter_context(asyncio.Runner())
        return self._event_loop.run(value)

    def _with_params(self, chunk: Chunk, for_running: bool = False) -> str:
        """A `parameters` chunk with this job's values written in, so that its listing is true."""
        lines = chunk.code.text.encode().split(b"\n")  # the parser counts columns in bytes
        for name, node in reversed(chunks.parameters(chunk).items()):
            if repr(value := self.params[name]) != repr(chunks.default_of(node)):
                first, last = node.lineno - 1, (node.end_lineno or 1) - 1
                head, tail = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
                # Written out, such text would no longer refuse arithmetic.
                is_looked_up = for_running and holds_number_text(value)
                spelled = f"params[{name!r}]" if is_looked_up else repr(value)
                rewritten = head + spelled.encode() + tail
                lines[first : last + 1] = [rewritten] + [b""] * (last - first)
        return b"\n".join(lines).decode()


@contextmanager
def _recording(transcript: Transcript, chunk: Chunk) -> Iterator[None]:
    def show_warning(message: Any, category: type, *_: Any, **__: Any) -> None:
        text = f"{category.__name__}: {message}"
        if chunk.options.warning and not outputs.sent_to_terminal(f"{text}\n"):
            transcript.show("warning", text)

    settings, options = matplotlib.rcParams, chunk.options
    usual = list(settings["figure.figsize"])
    if resized := bool(options.fig_width or options.fig_height or options.layout_ncol > 1):
        width = options.fig_width or usual[0] / options.layout_ncol
        settings["figure.figsize"] = width, options.fig_height or min(usual[1], width * 0.8)
    warnings.showwarning = show_warning
    token = outputs.current.set(transcript)
    try:
        with redirect_stdout(transcript if options.stdout else io.StringIO()):
            yield
    finally:
        outputs.current.reset(token)
        if resized:
            settings["figure.figsize"] = usual


def _is_silenced(code: str, last: ast.stmt) -> bool:
    """Whether the last statement ends with a semicolon, which in Jupyter hides its value."""
    line = code.encode().split(b"\n")[(last.end_lineno or 1) - 1]
    return line[last.end_col_offset :].lstrip().startswith(b";")
