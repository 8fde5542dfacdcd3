import http.client
import json
import re
import signal
import socket
import subprocess
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from PIL import Image

from preview.browser import CHROMIUM, Browser
from reroll.preview.board import Board, Pdf
from reroll.preview.server import serving
from reroll.publish.html.web import LivePage, WebFile
from support import REROLL, build, not_on_windows, reroll
from workflows.dice import edit, eventually, has_ended

PANEL = "document.querySelector('reroll-preview').shadowRoot"


def request(address, path, host=None):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=120)
    connection.request(
        "GET", urlsplit(address).path[:-1] + path, headers={"Host": host} if host else {}
    )
    return connection


def get(address, path, host=None):
    with closing(request(address, path, host)) as connection:
        response = connection.getresponse()
        return response.status, response.read()


def event_with(address, key, text):
    with closing(request(address, "/events")) as connection, connection.getresponse() as lines:
        events = (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))

        def next_if_wanted():
            event = next(events)
            assert key == "error" or event["error"] == ""
            return text in str(event[key]) and event

        return eventually(next_if_wanted)


@pytest.fixture
def preview():
    started = []

    def start(*arguments):
        command = [*REROLL, "preview", *map(str, arguments)]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return started[-1], started[-1].stdout.readline().strip()

    yield start
    for process in started:
        process.terminate()
        process.communicate(timeout=60)


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
@not_on_windows("sh")
def test_a_browser_follows_each_save_and_keeps_its_place(project, preview, tmp_path_factory):
    paragraphs = "".join(f"Paragraph {k} has $x^{k % 3}$.\n\n" for k in range(90))
    source = project.assignment(f"# Start\n\nOpening.\n\n{paragraphs}", config="layout: own.html")
    eager = '<meta name="Referrer" content="unsafe-url"><a referrerpolicy="unsafe-url"></a>'
    project.write(
        "configs/own.html",
        '{% extends "report.html" %}{% block cover %}' + eager + "{% endblock %}",
    )
    template = project.folder / "templates/a.md"
    _, address = preview(source, "--no-open")
    with closing(Browser(address, tmp_path_factory.mktemp("profile"))) as browser:

        def text():
            return browser.value("document.body?.innerText ?? ''")

        def message(kind):
            script = f"{{ const box = {PANEL}.querySelector('#{kind}');"
            return browser.value(script + "box.checkVisibility() ? box.innerText : '' }")

        eventually(lambda: "Paragraph 89" in text())
        assert browser.value("document.querySelector('[referrerpolicy], [name=Referrer]')") is None
        fonts = "document.fonts.ready.then(all => [...all].map(font => font.status))"
        assert "loaded" in browser.value(fonts)
        assert browser.value("document.querySelector('img.math').decode().then(() => true)")
        # A reload would lose the variable. Not every browser anchors the scroll by itself.
        browser.value("""
            window.mine = [...document.querySelectorAll('main p')][50];
            document.adoptedStyleSheets = [new CSSStyleSheet()];
            document.adoptedStyleSheets[0].replaceSync('* { overflow-anchor: none }');
            mine.scrollIntoView()""")
        scrolled = browser.value("scrollY")
        assert scrolled > 1000

        edit(template, "Opening.", "A new start.\n\n" * 6)
        eventually(lambda: text().count("A new start.") == 6)
        assert "Opening." not in text()
        assert browser.value("mine.isConnected")
        assert abs(browser.value("mine.getBoundingClientRect().top")) < 2
        assert browser.value("scrollY") > scrolled

        edit(template, "# Start", "# Start\n\n<b>Bold</b> {{ nowhere }}")
        error = eventually(lambda: message("error"))
        assert "a.md:3: unknown name `nowhere`" in error
        assert "<b>Bold</b>" in error
        assert "Paragraph 89" in text()
        assert browser.value(f"{PANEL}.querySelector('#pdf').href") == ""

        project.write("configs/unlisted.txt", "Mended.")
        project.write("a.py", "def nowhere(): return open('unlisted.txt').read()")
        edit(template, "{{ nowhere }}", "{{ nowhere() }}")
        eventually(lambda: "Mended." in text())
        assert message("error") == ""
        assert "unlisted.txt" in message("warnings")
        assert abs(browser.value("mine.getBoundingClientRect().top")) < 2
        assert browser.value(f"{PANEL}.querySelector('#pdf').href") == f"{address}pdf"


@pytest.mark.slow
@not_on_windows("SIGINT to send")
def test_the_pdf_is_that_of_build_and_ctrl_c_leaves_nothing(project, preview, either_system):
    source = project.write("doc.md", "First, with seed {{ seed }}.")
    process, address = preview(source, "--no-open", "--seed", 7)
    event_with(address, "page", "First, with seed 7.")
    edit(source, "First", "Second")
    event_with(address, "page", "Second")
    expected = build(source, seed=7).data
    assert get(address, "/pdf") == (200, expected)
    assert Path("doc-seed-7.pdf").read_bytes() == expected

    edit(source, "seed }}", "sede }}")
    event_with(address, "error", "sede")
    assert get(address, "/pdf")[0] == 409
    assert Path("doc-seed-7.pdf").read_bytes() == expected

    children = psutil.Process(process.pid).children(recursive=True)
    assert max(child.nice() for child in children) >= 10
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert [child for child in children if not has_ended(child)] == []


@not_on_windows("sh")
def test_it_opens_the_browser_and_serves_only_the_report(project, preview, monkeypatch):
    opener = project.write("opener", '#!/bin/sh\necho "$1" > told && mv told opened')
    opener.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(opener))
    project.write("configs/own.html", '{% extends "report.html" %}')
    source = project.assignment("![Red](red.png)", config="layout: own.html")
    Image.new("RGB", (8, 8), "red").save("templates/red.png")
    _, address = preview(source)
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", address)
    eventually(Path("opened").exists)
    assert Path("opened").read_text().strip() == address

    image = re.search(r'<img[^>]* src="([^"]+)', event_with(address, "page", "<img")["page"])[1]
    assert get(address, f"/{image}") == (200, Path("templates/red.png").read_bytes())
    for path in ("/a.py", "/templates/red.png", "/by-content/../a.py", "/server.py", source):
        assert get(address, str(path))[0] == 404


def test_a_request_for_another_host_is_refused():
    with serving(Board(), 0) as address:
        assert get(address, "/", f"localhost:{urlsplit(address).port}")[0] == 200
        for host in ("other.invalid", "localhost.other.invalid:80", "127.0.0.1.other.invalid"):
            for path in ("/", "/events", "/pdf"):
                assert get(address, path, host)[0] == 403


def test_nothing_is_served_without_the_secret():
    board, image = Board(), WebFile(b"SECRET image", "image/png")
    save = board.begin()
    board.post_page(LivePage("SECRET page", {image.address: image}), [])
    board.post_pdf(save, Pdf("a.pdf", b"SECRET pdf"), [])
    with serving(board, 0) as address, serving(board, 0) as another:
        root, secret, _ = address.rsplit("/", 2)
        wrong = ["", f"/{secret[:-1]}", f"/{secret}0", "/%C3%A9", urlsplit(another).path[:-1]]
        for path in ("/", "/shell.js", "/events", "/pdf", f"/{image.address}"):
            with closing(request(address, path)) as connection, connection.getresponse() as reply:
                assert (reply.status, reply.headers["Referrer-Policy"]) == (200, "no-referrer")
            for start in wrong:
                status, text = get(f"{root}{start}/", path)
                assert status == 404
                assert b"SECRET" not in text and secret.encode() not in text
        with closing(request(address, "")) as connection, connection.getresponse() as reply:
            assert (reply.status, reply.headers["Location"]) == (302, f"/{secret}/")


def test_the_pdf_of_an_earlier_save_is_dropped():
    board = Board()
    first = board.begin()
    board.post_pdf(first, Pdf("a.pdf", b"old"), [])
    assert board.view.pdf.data == b"old"
    board.begin()
    board.post_pdf(first, Pdf("a.pdf", b"late"), [])
    board.post_error(first, "late")
    assert (board.view.pdf, board.view.error) == (None, "")


@pytest.mark.slow
def test_a_busy_or_impossible_port_is_named(project):
    source = project.write("doc.md", "Text.")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = reroll("preview", source, "--no-open", "--port", port)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert f"cannot listen on port {port}" in refused.stderr
    assert "--port" in refused.stderr
    assert "`70000` is not a port" in reroll("preview", source, "--port", 70000).stderr
