"""A stand-in for GitHub's GraphQL endpoint, on a unix socket, for the real gh to talk to."""

import json
import re
import socketserver
import threading
from http.server import BaseHTTPRequestHandler

from support.tools import need, shim
from sweepkit.host import ssh

_FIELD = re.compile(
    r'(b\d+): pullRequests\((\w+RefName): ("(?:[^"\\]|\\.)*"), (?:states: OPEN, )?first: (\d+)(?:, after: "(\d+)")?'
)


def point_at(project, url):
    """The remote has a forge's address, which git rewrites to the local origin."""
    project.git("remote", "set-url", "origin", url)
    project.git("config", f"url.{project.origin}.insteadOf", url)


def ssh_config(monkeypatch, home, text=""):
    """ssh finds its config through the password file, whatever HOME says. This one also never connects."""
    need("ssh")
    (home / "ssh_config").write_text(text)
    shim(monkeypatch, "ssh", f'[ "$1" = -G ] || exit 255; exec "$REAL" -F "{home}/ssh_config" "$@"')
    ssh.real_host.cache_clear()


class GitHub(socketserver.ThreadingUnixStreamServer):
    def __init__(self, path):
        super().__init__(path, _Handler)
        self.pulls, self.queries = [], []
        self.reply = lambda data: (200, json.dumps({"data": data}))
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, branch, state, head, merge_commit=None, owner="acme", base="main"):
        node = {"number": len(self.pulls) + 1, "state": state, "headRefOid": head, "headRefName": branch}
        node["baseRefName"] = base
        node.update(mergeCommit=merge_commit and {"oid": merge_commit}, headRepositoryOwner=owner and {"login": owner})
        self.pulls.insert(0, node)

    def answer(self, query):
        """It ignores `states`, so the caller has to look at each state itself."""
        self.queries.append(query)
        fields = {}
        for alias, side, name, size, after in _FIELD.findall(query):
            nodes = [node for node in self.pulls if node[side] == json.loads(name)]
            start = int(after or 0)
            end = start + int(size)
            fields[alias] = {
                "nodes": nodes[start:end],
                "pageInfo": {"hasNextPage": end < len(nodes), "endCursor": str(end)},
            }
        return self.reply({"repository": fields})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        status, body = self.server.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["query"])
        self.send_response(status)
        self.send_header("Content-Type", "application/json" if body.startswith("{") else "text/html")
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
