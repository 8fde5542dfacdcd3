"""Write small projects, build them through the real stages, and read the PDFs back."""

import io
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from functools import cache, cached_property
from pathlib import Path
from unittest import mock

import pypdf
import pypdfium2
import pytest

from reroll import ReportError, pipeline
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.system import installed

ROOT = Path(__file__).parents[1]
REROLL = [sys.executable, "-P", "-m", "reroll"]
SIDE_MARGINS = {612: 111.6, 595: 103.2, 792: 72, 842: 96.9}  # points, by the width of the paper
VALIDATOR = os.environ.get("OOXML_VALIDATOR_CLI")  # .ci/run installs it
OTHER_PANDOC = os.environ.get("OTHER_PANDOC")
IS_WINDOWS = sys.platform == "win32"
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def not_on_windows(lacking):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows has no {lacking}")


def _may_link():
    with tempfile.TemporaryDirectory() as folder:
        try:
            Path(folder, "link").symlink_to("target")
        except OSError:
            return False
    return True


needs_links = pytest.mark.skipif(not _may_link(), reason="this user may not make symbolic links")


class Pdf:
    def __init__(self, data):
        self.data = data.read_bytes() if isinstance(data, Path) else data
        self.reader = pypdf.PdfReader(io.BytesIO(self.data))
        self.document = pypdfium2.PdfDocument(self.data)

    @cached_property
    def pages(self):
        """The text of each page, with single spaces."""
        texts = (page.get_textpage().get_text_range() for page in self.document)
        return [" ".join(text.replace("\ufffe", "-").split()) for text in texts]

    @property
    def text(self):
        return " ".join(self.pages)

    @property
    def bookmarks(self):
        return [mark.get_title() for mark in self.document.get_toc()]

    @property
    def attachments(self):
        return {file.alternative_name: file.content for file in self.reader.attachment_list}

    @property
    def alts(self):
        """The description of each formula and figure, in reading order."""

        def walk(node):
            node = node.get_object()
            if isinstance(node, dict):
                yield from [node.get("/Alt")] * (node.get("/S") == "/Figure")
                for child in node.get("/K", []):
                    yield from walk(child)

        return list(walk(self.reader.root_object["/StructTreeRoot"]))

    def pages_with_ink_in_the_margins(self):
        found = []
        for number, page in enumerate(self.document, start=1):
            ink = page.render(scale=1, grayscale=True).to_numpy().squeeze() < 200
            side = int(SIDE_MARGINS[round(page.get_width())]) - 3
            if ink[:, :side].any() or ink[:, -side:].any() or ink[:25].any() or ink[-25:].any():
                found.append(number)
        return found


def build(source, to="pdf", **request):
    """A report, built in this process because that is quicker."""
    job = load_job(Path(source).absolute(), Request(to=to, **request))
    drafted = pipeline.draft(job)
    report = pipeline.finish(job, drafted)
    if to == "docx" and VALIDATOR:
        assert word_faults(report.data) == []
        if OTHER_PANDOC:
            with mock.patch.object(installed, "find_pandocs", lambda _: [OTHER_PANDOC]):
                assert word_faults(pipeline.finish(job, drafted).data) == []
    return report


@cache
def word_faults(data):
    """What the Open XML SDK finds wrong with a Word file. Each start takes most of a second."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.docx")
        copy.write_bytes(data)
        done = subprocess.run([VALIDATOR, copy], capture_output=True, timeout=600)
    return json.loads(done.stdout)["errors"]


def reroll(*arguments, cwd=None, env=None):
    """The real command. Its lines of progress depend on the machine's speed, and are left out."""
    done = subprocess.run(
        [*REROLL, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    done.stderr = re.sub(r"(?m)^\[\d[^\]\n]* s\] .*\n", "", done.stderr)
    return done


def without_posix(folder):
    """Variables under which Python has no fork, process groups or fcntl, as on Windows."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(
        "import os, sys\n"
        "for name in ('fork', 'killpg', 'setsid', 'register_at_fork', 'sched_getaffinity'):\n"
        "    vars(os).pop(name, None)\n"
        "sys.modules['fcntl'] = None\n"
    )
    return {"PYTHONPATH": str(folder)}


def refusal(function, *arguments, **named):
    """The message of the ReportError that a call raises."""
    with pytest.raises(ReportError) as caught:
        function(*arguments, **named)
    return str(caught.value)


class Project:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(textwrap.dedent(content).lstrip("\n").encode() if is_text else content)
        return path

    def assignment(self, template="Text.", simulation="", config=""):
        """configs/a.yaml, templates/a.md and a.py. `config` starts on the config's line 4."""
        self.write("templates/a.md", template)
        self.write("a.py", simulation)
        head = "title: A Study\ntemplate: ../templates/a.md\nsimulation: ../a.py\n"
        return self.write("configs/a.yaml", head + textwrap.dedent(config).lstrip("\n"))

    def pdf(self, text, name="doc.md", **request):
        """The PDF of a single document."""
        return Pdf(build(self.write(name, text), **request).data)
