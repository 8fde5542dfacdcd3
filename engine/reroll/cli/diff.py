"""`reroll diff`: say what changed between two reports."""

from argparse import Namespace

from reroll import diff
from reroll.cli import console
from reroll.errors import Fault, Place, ReportError, UsageError, shorten
from reroll.system.outputs import check_output, write_output
from reroll.system.processes.workers import Worker

STATUSES = {"same": 0, "different": 1, "inconclusive": 2}


def execute(arguments: Namespace) -> int:
    """Status 1 means that the reports differ, so every failure must give 2."""
    try:
        return _compare(arguments)
    except ReportError as error:
        console.fail(error)
        return STATUSES["inconclusive"]
    except BrokenPipeError:
        raise
    except OSError as error:
        place = Place(str(error.filename or arguments.output or "a file"))
        raise UsageError(error.strerror or str(error), place) from error
    except Exception as error:
        message = f"the reports cannot be compared: {type(error).__name__}: {shorten(str(error))}"
        raise UsageError(message, None, "--debug shows the details to report") from error


def _compare(arguments: Namespace) -> int:
    output = arguments.output
    if output:
        check_output(output, ".pdf", [arguments.old, arguments.new])
    with Worker() as worker:  # A damaged PDF may crash its reader, or keep it busy for ever.
        changes = worker.call(diff.compare, arguments.old, arguments.new, timeout=arguments.timeout)
    if output:
        data, missing = diff.as_pdf(changes)
        warnings = write_output(output, data)
        if missing:
            message = f"no font has {shorten(' '.join(missing))}, so the page shows a box"
            warnings.append(Fault(message, Place(str(output))))
        console.warn(warnings)
        console.say(f"wrote {output}")
    if arguments.json:
        console.show_json(diff.as_json(changes))
    else:
        console.show(diff.as_text(changes))
    return STATUSES[changes.status]
