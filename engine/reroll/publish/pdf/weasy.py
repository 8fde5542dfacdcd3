"""Import WeasyPrint, or say how to install the one system library that it needs."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from importlib import import_module
from types import ModuleType
from typing import Any

from reroll.errors import ReportError
from reroll.system import installed
from reroll.system.environment import environment_with


@contextmanager
def _put_off(name: str, *functions: str) -> Iterator[None]:
    """What imports this module in the block gets functions that load it when they are called."""

    def late(function: str) -> Any:
        return lambda *values, **options: getattr(import_module(name), function)(*values, **options)

    stand_in = ModuleType(name)
    vars(stand_in).update({function: late(function) for function in functions})
    sys.modules.setdefault(name, stand_in)
    try:
        yield
    finally:
        if sys.modules[name] is stand_in:
            del sys.modules[name]


_system = installed.this_system()
os.environ.update(installed.fontconfig_variables(_system))  # read again for each set of fonts
try:
    # If Pango is missing, WeasyPrint's own advice is a page long.
    with ExitStack() as _stack, redirect_stdout(io.StringIO()):
        for _name, _value in installed.pango_variables(_system).items():
            _stack.enter_context(environment_with(_name, _value))
        # These are slow to load, and serve only where HarfBuzz cannot, or for a variable font.
        _stack.enter_context(_put_off("fontTools.subset", "Options", "Subsetter"))
        _stack.enter_context(_put_off("fontTools.varLib.instancer", "instantiateVariableFont"))
        import weasyprint
        import weasyprint.css.counters
        import weasyprint.formatting_structure.boxes
        import weasyprint.layout.block
        import weasyprint.layout.preferred
        import weasyprint.text.fonts
except OSError as error:
    raise ReportError(
        "Pango, which lays out the text, is missing", hint=installed.pango_hint(_system)
    ) from error

__all__ = ["weasyprint"]
