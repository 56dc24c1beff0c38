"""A stand-in for a git host, on loopback. It serves git:// through the real `git daemon`, or misbehaves."""

import select
import socket
import socketserver
import subprocess
import threading
from contextlib import suppress


class GitHost(socketserver.ThreadingTCPServer):
    """`behave` is given each connection. A host that never answers does so in any protocol."""

    request_queue_size = 64

    def __init__(self, behave):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.behave = behave
        self.name = f"127.0.0.1:{self.server_address[1]}"
        self.connections = []
        self.is_closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, folder):
        return f"git://{self.name}{folder}"

    def has_clients(self):
        """Whether some program is still connected, after a moment in which to hang up."""
        return not all(connection.has_ended.wait(5) for connection in self.connections)

    def close(self):
        self.is_closing.set()
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        self.has_ended = threading.Event()
        self.server.connections.append(self)
        with suppress(OSError):
            self.server.behave(self)
        self.has_ended.set()

    def pause(self, seconds):
        """Returns whether the test is still going on."""
        return not self.server.is_closing.wait(seconds)


def silent(connection):
    while connection.pause(0):
        if select.select([connection.request], [], [], 0.05)[0] and not connection.request.recv(4096):
            return


def trickling(connection):
    connection.request.sendall(b"HTTP/1.1 200 OK\r\nX-Endless: ")
    while connection.pause(0.05):
        connection.request.sendall(b"a")


def healthy(connection, delay=0, seconds_a_chunk=0, most_bytes=None):
    """After `most_bytes`, it stalls."""
    connection.pause(delay)
    command = ["git", "daemon", "--inetd", "--export-all", "--enable=receive-pack", "--log-destination=none"]
    with subprocess.Popen(command, stdin=connection.request, stdout=subprocess.PIPE, bufsize=0) as daemon:
        sent = 0
        try:
            while chunk := daemon.stdout.read(16384):
                if most_bytes is not None and sent > most_bytes:
                    return silent(connection)
                connection.request.sendall(chunk)
                sent += len(chunk)
                connection.pause(seconds_a_chunk)
        finally:
            connection.request.shutdown(socket.SHUT_RDWR)
