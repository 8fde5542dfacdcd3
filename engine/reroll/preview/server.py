"""Serve what is on the board to this machine's browser. No address names a file on the disk.

Other users of the machine can connect too, so every address starts with a secret. The pages name
each other by relative addresses, and so never hold it.
"""

import json
import secrets
import socketserver
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import quote

from reroll.errors import FAULTS_SHOWN, ReportError
from reroll.preview.board import Board, View
from reroll.publish.html.web import WebFile

LOOPBACK = "127.0.0.1"
# A site can point its own name at this machine, and would then be allowed to read the report.
HOSTS = (LOOPBACK, "localhost")
HEARTBEAT_SECONDS = 15  # only a write shows that a tab was closed

_HERE = Path(__file__).parent
_SHELL = {
    "": WebFile((_HERE / "shell.html").read_bytes(), "text/html; charset=utf-8"),
    "shell.js": WebFile((_HERE / "shell.js").read_bytes(), "text/javascript; charset=utf-8"),
}
_NEVER_KEPT = {"Cache-Control": "no-store"}
_KEPT_FOR_GOOD = {
    "Cache-Control": "private, max-age=31536000, immutable",
    "Content-Security-Policy": "sandbox",  # an SVG that is opened alone runs no script
}


@contextmanager
def serving(board: Board, port: int) -> Iterator[str]:
    """Gives the address. Port 0 is any that is free."""
    try:
        server = _Server(board, port)
    except OSError as error:
        hint = "choose another with --port, or leave --port out for any free one"
        raise ReportError(f"cannot listen on port {port}: {error.strerror}", hint=hint) from error
    with server:
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_address[1]}/{server.secret}/"
        finally:
            server.shutdown()


class _Server(socketserver.ThreadingTCPServer):
    """HTTPServer would add only a look-up of this machine's name, which can take seconds."""

    daemon_threads = True
    request_queue_size = 64
    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use

    def __init__(self, board: Board, port: int) -> None:
        self.board = board
        self.secret = secrets.token_hex(16)
        super().__init__((LOOPBACK, port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def log_message(self, format: str, *arguments: Any) -> None:
        """Requests are not worth a line in the terminal."""

    def do_GET(self) -> None:
        host = self.headers.get("Host", "").partition(":")[0].lower()
        secret, slash, path = self.path.partition("?")[0].removeprefix("/").partition("/")
        view = self.server.board.view
        if host not in HOSTS:
            self._refuse(HTTPStatus.FORBIDDEN, f"The preview answers only to {LOOPBACK}.")
        elif not secrets.compare_digest(secret.encode(), self.server.secret.encode()):
            self._refuse(HTTPStatus.NOT_FOUND, "Open the address that `reroll preview` printed.")
        elif not slash:  # Relative addresses need it.
            moved = _NEVER_KEPT | {"Location": f"/{secret}/"}
            self._send(WebFile(b"", "text/plain"), moved, HTTPStatus.FOUND)
        elif path in _SHELL:
            self._send(_SHELL[path], _NEVER_KEPT)
        elif path == "events":
            self._send_events()
        elif path == "pdf":
            self._send_pdf()
        elif file := view.files.get(path) or view.earlier_files.get(path):
            self._send(file, _KEPT_FOR_GOOD)
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "The preview serves only the report.")

    def _send_events(self) -> None:
        """An event for each change, for as long as the tab is open."""
        self._start(HTTPStatus.OK, "text/event-stream", _NEVER_KEPT | {"Connection": "close"})
        sent = View()
        while True:
            view = self._view_after(sent)
            self.wfile.write(f"data: {json.dumps(_event(view, sent))}\n\n".encode())
            sent = view

    def _view_after(self, sent: View) -> View:
        return self.server.board.wait_for(lambda view: view is not sent, HEARTBEAT_SECONDS)

    def _send_pdf(self) -> None:
        """Wait for the PDF of the latest save, rather than send an older one."""
        view = self.server.board.wait_for(lambda view: _pdf_state(view) != "coming")
        if view.pdf:
            name = quote(view.pdf.name, errors="replace")
            disposition = {"Content-Disposition": f"inline; filename*=UTF-8''{name}"}
            self._send(WebFile(view.pdf.data, "application/pdf"), _NEVER_KEPT | disposition)
        else:
            self._refuse(HTTPStatus.CONFLICT, f"There is no PDF of this save.\n\n{view.error}")

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        text = WebFile(reason.encode(errors="replace"), "text/plain; charset=utf-8")
        self._send(text, _NEVER_KEPT, status)

    def _send(
        self, file: WebFile, headers: dict[str, str], status: HTTPStatus = HTTPStatus.OK
    ) -> None:
        self._start(status, file.kind, headers | {"Content-Length": str(len(file.data))})
        self.wfile.write(file.data)

    def _start(self, status: HTTPStatus, kind: str, headers: dict[str, str]) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.send_header("Referrer-Policy", "no-referrer")
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()


def _event(view: View, sent: View) -> dict[str, Any]:
    """What shell.js is told. The page is left out if the browser has it."""
    warnings = [str(fault) for fault in view.warnings[:FAULTS_SHOWN]]
    if len(view.warnings) > FAULTS_SHOWN:
        warnings.append(f"and {len(view.warnings) - FAULTS_SHOWN} more warnings")
    return {
        "page": view.page if view.page != sent.page else None,
        "building": view.is_building,
        "error": view.error,
        "warnings": warnings,
        "pdf": _pdf_state(view),
    }


def _pdf_state(view: View) -> str:
    if view.pdf:
        return "ready"
    return "failed" if view.error and not view.is_building else "coming"
