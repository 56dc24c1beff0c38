import os
import subprocess

import pytest

from sweepkit.host.port_registry import read_held_ports
from sweepkit.text import redact, shell_command

REGISTRY = """\
# Port registry

## Held

| Port | Session | Workspace | What | Claimed (UTC) | PID |
|------|---------|-----------|------|---------------|-----|
| 3000 | caf\u00e9 | /work space/a | dev server | 2026-01-01 10:00 | - |

## Released

| 4000 | old | /b | dev server | 2026-01-01 09:00 | 12 |
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_port_registry_as_editors_save_it(home, monkeypatch, encoding, ending):
    (home / "ports.md").write_bytes(REGISTRY.replace("\n", ending).encode(encoding))
    monkeypatch.setenv("PORT_REGISTRY_FILE", str(home / "ports.md"))
    assert read_held_ports() == [(3000, "caf\u00e9", "/work space/a")]


def test_secrets_in_urls_are_redacted():
    assert redact("https://me:p@ss@host/x?access_token=abc&a=1") == "https://***@host/x?access_token=***&a=1"


@pytest.mark.parametrize("word", ["a b", "$(x) 'y' \\", "line\nbreak\x1b", os.fsdecode(b"\xff")])
def test_suggested_commands_survive_the_shell(word):
    command = shell_command("printf", "%s", word)
    assert command.isprintable()
    assert subprocess.check_output(["bash", "-c", command]) == os.fsencode(word)
