"""Run a document's Python chunks in order, in one namespace."""

import ast
import copy
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from types import ModuleType
from typing import Any

import matplotlib

from reroll.compute import figures, outputs
from reroll.compute.failures import users_code
from reroll.compute.outputs import ChunkResult, Output, OutputLimitReached, Transcript
from reroll.compute.simulation import Simulation, cover_fields, own_copy
from reroll.compute.workspace import remember_source
from reroll.errors import ReportError
from reroll.source import chunks
from reroll.source.chunks import Chunk
from reroll.source.job import Job
from reroll.stats.streams import seed_globals, stream

_HARMLESS_MAGIC = re.compile(
    r"%(matplotlib|config|(re)?load_ext|autoreload|precision|%time|%capture)\b|[%!](pip|conda)\b"
)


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
        self.namespace |= simulation.helpers() | self.params
        self.namespace |= {name: own_copy(value) for name, value in simulation.results().items()}
        self.namespace |= {"params": self.params, "report": cover_fields(job), "display": _display}
        self.namespace["rng"] = stream(job.seed, "<chunks>")
        self.bindings: dict[str, int] = {}  # how many chunks set each name
        self._rewritten: dict[str, str] = {}

    @contextmanager
    def session(self) -> Iterator[None]:
        seed_globals(self.job.seed, "<chunks>")
        with ExitStack() as stack:
            stack.enter_context(figures.style())
            stack.enter_context(warnings.catch_warnings())
            stack.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
            sys.modules["__main__"] = self.module  # as in Jupyter, so that pickle finds its classes
            if any("IPython" in chunk.code.text for chunk in self.job.document.chunks):
                import IPython.display

                # Outside IPython's own shell, its `display` only prints.
                stack.callback(setattr, IPython.display, "display", IPython.display.display)
                IPython.display.display = _display
            stack.callback(_reset_pandas)
            yield

    def run(self, number: int, chunk: Chunk) -> ChunkResult:
        before = dict(self.namespace)
        code = self._with_params(chunk)
        transcript = Transcript(self.draws and chunk.options.include and chunk.options.output)
        with users_code(self.job, lambda: chunk.place), _recording(transcript, chunk):
            try:
                python = _without_magics(code, chunk)
                value = self._execute(python, f"<chunk {number}>")
                if chunk.inline:
                    return ChunkResult(code, (_inline(value),))
                if value is not None and not _is_silenced(python):
                    transcript.display(value)
            except OutputLimitReached:
                transcript.add("error", "This chunk was stopped, as its output had no end.")
            except Exception as error:
                if not chunk.options.error:
                    raise
                transcript.add("error", f"{type(error).__name__}: {error}")
            transcript.show_figures()
        for name, value in self.namespace.items():
            if name not in before or before[name] is not value:
                self.bindings[name] = self.bindings.get(name, 0) + 1
        for name in chunks.parameters(chunk):
            self.params[name] = self.namespace.get(name)
        if code != chunk.code.text:
            self._rewritten[chunk.code.text] = code
        shown = () if code.lstrip().startswith("%%capture") else transcript.finish()
        return ChunkResult(code, tuple(map(self._as_it_ran, shown)))

    def _as_it_ran(self, output: Output) -> Output:
        """A document that lists its own source must not show a seed that it did not use."""
        for typed, ran in self._rewritten.items() if output.kind in ("text", "markdown") else ():
            output = Output(output.kind, output.content.replace(typed, ran))
        return output

    def _execute(self, code: str, filename: str) -> Any:
        """Run code, and give the value of its last statement if that is an expression."""
        tree = ast.parse(code, filename)
        remember_source(filename, code)
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        exec(compile(tree, filename, "exec", dont_inherit=True), self.namespace)
        if isinstance(last, ast.Expr):
            return eval(compile(ast.Expression(last.value), filename, "eval"), self.namespace)
        return None

    def _with_params(self, chunk: Chunk) -> str:
        """A `parameters` chunk with this job's values written in, so that its listing is true."""
        lines = chunk.code.text.encode().split(b"\n")  # the parser counts columns in bytes
        for name, node in reversed(chunks.parameters(chunk).items()):
            if repr(value := self.params[name]) != repr(chunks.default_of(node)):
                first, last = node.lineno - 1, (node.end_lineno or 1) - 1
                head, tail = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
                rewritten = head + repr(value).encode() + tail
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
        with redirect_stdout(transcript):
            yield
    finally:
        outputs.current.reset(token)
        if resized:
            settings["figure.figsize"] = usual


def _is_silenced(code: str) -> bool:
    """Whether the last statement ends with a semicolon, which in Jupyter hides its value."""
    last = ast.parse(code).body[-1]
    line = code.encode().split(b"\n")[(last.end_lineno or 1) - 1]
    return line[last.end_col_offset :].lstrip().startswith(b";")


def _display(*values: Any, **_: Any) -> None:
    if transcript := outputs.current.get():
        transcript.display(*values)


def snapshot(value: Any) -> Any:
    """A value as it is now, whatever later chunks do to it."""
    try:
        return copy.deepcopy(value)
    except Exception:  # such as a module, or what holds an open file; copying raises all kinds
        return own_copy(value)


def _inline(value: Any) -> Output:
    if not any(hasattr(value, f"_repr_{form}_") for form in ("markdown", "latex")):
        return Output("value", snapshot(value))
    shown = outputs.rich(value)
    if shown.kind != "markdown":
        return Output("value", snapshot(value))
    return Output("markdown", re.sub(r"\A\$(\$.*\$)\$\Z", r"\1", shown.content, flags=re.DOTALL))


def _without_magics(code: str, chunk: Chunk) -> str:
    """Python with IPython's harmless magics taken out, line for line."""
    lines = code.split("\n")
    for _ in lines:
        try:
            ast.parse("\n".join(lines))
            break
        except SyntaxError as error:  # only then, as a line of a string may start with % too
            index = min(error.lineno or 1, len(lines)) - 1
        if not (magic := re.fullmatch(r"(\s*)([%!].*)", lines[index])):
            break
        if timed := re.fullmatch(r"%time +(.+)", magic[2]):
            lines[index] = magic[1] + timed[1]
        elif _HARMLESS_MAGIC.match(magic[2]):
            lines[index] = magic[1] + "pass"
        else:
            message = f"`{magic[2].split()[0]}` works only inside Jupyter"
            raise ReportError(message, chunk.code.place_of(index), "write it as plain Python")
    return "\n".join(lines)


def _reset_pandas() -> None:
    """A warm worker goes on to other reports, which must not inherit this one's options."""
    if pandas := sys.modules.get("pandas"):
        pandas.reset_option("^display")
