"""Edit a report as its author would, and hear what the preview tells the browser."""

import json
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import count
from urllib.parse import urlsplit

_numbers = count(1)


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def add_sentence(path):
    """On a new line before a heading, so that the lines below it move. Gives the sentence."""
    sentence = f"This is sentence {next(_numbers)}."
    replace_in(path, "\n\n## ", f"\n\n{sentence}\n\n## ")
    return sentence


@contextmanager
def previewing(command, folder):
    """Once the first PDF is there, gives a function that waits for a text in a part of an event."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        try:
            address = urlsplit(process.stdout.readline().strip())
            with closing(HTTPConnection(address.netloc, timeout=120)) as connection:
                connection.request("GET", f"{address.path}events")
                lines = connection.getresponse()

                def wait_for(part, text):
                    for line in filter(bytes.strip, lines):
                        event = json.loads(line.removeprefix(b"data:"))
                        if event["error"]:
                            raise SystemExit(event["error"])
                        if text in (event[part] or ""):
                            return
                    raise SystemExit("the preview stopped")

                wait_for("pdf", "ready")
                yield wait_for
        finally:
            process.terminate()  # Ctrl-C is ignored if the benchmark runs in the background
