"""The loopback server behind the page. It answers only its own page, and only with this run's token."""

from __future__ import annotations

import hmac
import json
import secrets
import socketserver
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any, Callable

from sweepkit.errors import EXPECTED, explain
from sweepkit.review.inbox import Inbox

LARGEST_REQUEST = 4_000_000
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class ReviewServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, page: bytes, inbox: Inbox, on_batch: Callable[[int], None]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.page, self.inbox, self.on_batch = page, inbox, on_batch
        self.token = secrets.token_urlsafe(24)
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.url = f"http://{self.host}/{self.token}/"
        self.lock = threading.Lock()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser may drop a connection at any time."""


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def _route(self) -> str | None:
        """The rest of the path, or None once the request has been refused."""
        token, _, route = self.path[1:].partition("/")
        # A name that a stranger's page has pointed at 127.0.0.1 shows in Host; a request from one, in Origin.
        own_origin = f"http://{self.server.host}"
        origin = self.headers.get("Origin", own_origin if self.command == "GET" else "")
        is_ours = self.headers.get("Host") == self.server.host and origin == own_origin
        if is_ours and hmac.compare_digest(token.encode(), self.server.token.encode()):
            return route
        self._answer(HTTPStatus.FORBIDDEN, {"error": "open the address that the terminal shows"})
        return None

    def do_GET(self) -> None:
        route = self._route()
        if route == "":
            self._send(HTTPStatus.OK, "text/html; charset=utf-8", self.server.page)
        elif route == "verdicts":
            with self.server.lock:
                self._answer_with_verdicts()
        elif route is not None:
            self._answer(HTTPStatus.NOT_FOUND, {"error": "there is no such page"})

    def do_POST(self) -> None:
        route, length = self._route(), self.headers.get("Content-Length", "")
        if route is None:
            return
        if route not in ("verdicts", "finish"):
            self._answer(HTTPStatus.NOT_FOUND, {"error": "there is no such page"})
        elif not (length.isascii() and length.isdigit() and len(length) < 10) or int(length) > LARGEST_REQUEST:
            self._answer(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, {"error": f"send at most {LARGEST_REQUEST:,} bytes"})
        elif self._receive(self.rfile.read(int(length))) and route == "finish":
            self.server.shutdown()

    def _receive(self, body: bytes) -> bool:
        with self.server.lock:
            try:
                count = self.server.inbox.receive(json.loads(body))
            except (ValueError, RecursionError) as error:
                self._answer(HTTPStatus.BAD_REQUEST, {"error": str(error)})
            except EXPECTED as error:
                self._answer(HTTPStatus.INTERNAL_SERVER_ERROR, {"error": explain(error)})
            else:
                self.server.on_batch(count)
                self._answer_with_verdicts()
                return True
        return False

    def _answer_with_verdicts(self) -> None:
        self._answer(HTTPStatus.OK, {"sent": {key: each._asdict() for key, each in self.server.inbox.verdicts.items()}})

    def _answer(self, status: HTTPStatus, content: object) -> None:
        self._send(status, "application/json", json.dumps(content).encode())

    def _send(self, status: HTTPStatus, content_type: str, body: bytes) -> None:
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": content_type, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The log would hold the token."""
