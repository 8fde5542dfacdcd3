"""IPython's own shell, for a document's magics and rich display. It is slow to load."""

import atexit
import builtins
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import Any

from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell
from traitlets.config import Config

from reroll.compute import outputs
from reroll.compute.python import magics
from reroll.compute.python.bundles import best_output
from reroll.system.recording import paused


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, **details: Any) -> None:
        if transcript := outputs.current.get():
            name = (details.get("transient") or {}).get("display_id")
            transcript.publish(best_output(data, metadata), name)

    def clear_output(self, wait: bool = False) -> None:
        if transcript := outputs.current.get():
            transcript.clear(wait)


class Shell(InteractiveShell):
    """It transforms code and formats values. The kernel runs the code, so as to name its lines."""

    run_body: Callable[[str], Any]  # of a cell magic

    def init_virtualenv(self) -> None:
        """Leave the import path as it is."""

    def enable_gui(self, gui: Any = None) -> None:
        """A report has no windows."""

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "inline"

    def ask_yes_no(self, *_: Any, **__: Any) -> bool:
        return True

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """IPython would print the error and go on."""
        if error := sys.exception():
            raise error

    def run_cell(self, raw_cell: str, *_: Any, **__: Any) -> Any:
        """An error in the cell stops the build, so whatever this returns has succeeded."""
        result = ExecutionResult(ExecutionInfo(raw_cell, False, False, True, None))
        result.result = self.run_body(raw_cell)
        return result

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in magics.IDLE and "ast_node_interactivity" not in line:
            return None
        if magic_name in ("load_ext", "reload_ext"):
            return magics.load_extension(self, line.partition("#")[0].strip())
        if magic_name in magics.LEFT_OUT:
            return magics.leave_out(f"%{magic_name}")
        if magic_name in magics.TIMERS:
            return magics.TIMERS[magic_name](self, line, "", sys._getframe(1).f_locals)
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in magics.SCRIPTS:
            return magics.leave_out(f"%%{magic_name}")
        if magic_name in magics.TIMERS:
            return magics.TIMERS[magic_name](self, line, cell, self.user_ns)
        return super().run_cell_magic(magic_name, line, cell)

    def system(self, cmd: str) -> None:
        magics.shell_line(self.var_expand(cmd, depth=1))

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        magics.require_local(self.var_expand(cmd, depth=depth + 1))
        return super().getoutput(cmd, split, depth + 1)


@contextmanager
def started(module: ModuleType, run_body: Callable[[str], Any]) -> Iterator[Any]:
    """A shell on the chunks' namespace. It keeps no history, and leaves nothing behind."""
    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.colors = "nocolor"
    with ExitStack() as stack:
        with paused():  # The folder is ours: what IPython puts there is not saved by the code.
            folder = tempfile.TemporaryDirectory(prefix="reroll-", ignore_cleanup_errors=True)
            stack.callback(paused()(folder.cleanup))
            stack.callback(paused()(_restore), os.environ, dict(os.environ))
        stack.callback(_restore, vars(builtins), _builtins_before(), _ADDED_BUILTINS)
        # Notebooks set this on the class itself, to have every expression shown.
        usual = vars(InteractiveShell)["ast_node_interactivity"]
        stack.callback(setattr, InteractiveShell, "ast_node_interactivity", usual)
        names = dict(vars(module))
        with paused():
            shell: Any = Shell.instance(config=config, ipython_dir=folder.name, user_module=module)
        stack.callback(Shell.clear_instance)
        atexit.unregister(shell.atexit_operations)
        _restore(vars(module), names)  # IPython's `exit` would not stop the code
        vars(builtins)["get_ipython"] = shell.get_ipython
        shell.display_pub = _Publisher(shell=shell)
        shell.run_body = run_body
        shell.display_formatter.ipython_display_formatter.for_type_by_name(
            "matplotlib.figure", "Figure", _show_figure
        )
        yield shell


_ADDED_BUILTINS = ("__IPYTHON__", "display", "get_ipython")


def _builtins_before() -> dict[str, Any]:
    return {name: vars(builtins)[name] for name in _ADDED_BUILTINS if name in vars(builtins)}


def _restore(entries: Any, before: dict[str, Any], names: tuple[str, ...] = ()) -> None:
    """Put back the entries with these names, or else all of them."""
    for name in names or list(entries):
        if name not in before:
            entries.pop(name, None)
    entries.update(before)


def _show_figure(figure: Any) -> None:
    if transcript := outputs.current.get():
        transcript.show_figure(figure)
