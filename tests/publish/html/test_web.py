import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import IS_ROOT, build

CHROMIUM = shutil.which("chromium")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
).split()
if IS_ROOT:
    FLAGS.append("--no-sandbox")
# A frame, because a window cannot be made as narrow as a phone.
MEASURE = """
<iframe src="page.html" width="320"></iframe><iframe src="page.html" width="1200"></iframe>
<script>onload = () => document.body.textContent = JSON.stringify(
  [frames[0].document, frames[1].document].map(page => ({
    sideways: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    broken: [...page.images].filter(image => !image.naturalWidth).length,
  })))</script>
"""


@pytest.fixture(scope="module")
def html():
    return build(Path(__file__).with_name("wide.qmd"), "html").data.decode()


def test_a_web_page_needs_no_other_file(html):
    addresses = re.findall(r'(?:\bsrc="|url\("?)([^,")]*)', html)
    assert set(addresses) == {"data:font/woff;base64", "data:image/svg+xml;base64"}
    assert not re.search("<link|<script|@import", html)


def test_every_link_within_the_page_leads_somewhere(html):
    targets = set(re.findall(r'href="#([^"]*)', html))
    assert "eq-mean" in targets
    assert targets <= set(re.findall(r'\bid="([^"]*)', html))


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
def test_nothing_scrolls_the_page_sideways_in_a_browser(project, html):
    project.write("page.html", html.encode())
    address = project.write("measure.html", MEASURE).as_uri()
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={project.folder / 'profile'}", address]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert json.loads(re.search(r"\[\{.*\}\]", dom)[0]) == [{"sideways": 0, "broken": 0}] * 2
