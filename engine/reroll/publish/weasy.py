"""Import WeasyPrint, or say how to install the one system library that it needs."""

import io
import os
from contextlib import redirect_stdout

from reroll.errors import ReportError
from reroll.processes.environment import environment_with
from reroll.publish.pango import install_command

try:
    # For each library name of another system, ctypes would run gcc and ld: a tenth of a build.
    # And if Pango is missing, WeasyPrint's own advice is a page long.
    with environment_with("PATH", os.devnull), redirect_stdout(io.StringIO()):
        import weasyprint
        import weasyprint.css.counters
        import weasyprint.formatting_structure.boxes
        import weasyprint.text.fonts
except OSError as error:
    raise ReportError(
        "Pango, which lays out the text, is missing", hint=f"run: {install_command()}"
    ) from error

__all__ = ["weasyprint"]
