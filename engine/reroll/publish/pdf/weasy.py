"""Import WeasyPrint, or say how to install the one system library that it needs."""

import io
import os
from contextlib import ExitStack, redirect_stdout

from reroll.errors import ReportError
from reroll.system import installed
from reroll.system.environment import environment_with

_system = installed.this_system()
os.environ.update(installed.fontconfig_variables(_system))  # read again for each set of fonts
try:
    # If Pango is missing, WeasyPrint's own advice is a page long.
    with ExitStack() as _stack, redirect_stdout(io.StringIO()):
        for _name, _value in installed.pango_variables(_system).items():
            _stack.enter_context(environment_with(_name, _value))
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
