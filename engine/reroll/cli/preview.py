"""`reroll preview`."""

import threading
import webbrowser
from argparse import Namespace
from contextlib import suppress

from reroll.cli import console, requests
from reroll.cli.watch import tell
from reroll.errors import shown_path
from reroll.preview import Board, keep_building, serving
from reroll.source.location import find_source


def execute(arguments: Namespace) -> int:
    source = find_source(arguments.source)
    request = requests.request(arguments)
    board = Board()
    with suppress(KeyboardInterrupt), serving(board, arguments.port) as address:
        console.say(f"previewing {shown_path(source)}; Ctrl-C stops")
        console.show(address)
        if not arguments.no_open:
            # With some browsers this returns only when they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        keep_building(source, request, requests.cache(arguments), board, tell)
    return 0
