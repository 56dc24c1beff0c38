import pytest

from support.pool import Pool


@pytest.fixture
def pool(project):
    return Pool(project.root)


@pytest.fixture
def claude(monkeypatch, processes, home):
    """A process that stands for Claude Code, with the variables that it sets."""
    process = processes.python(home)
    for name, value in {"CLAUDECODE": 1, "CLAUDE_CODE_SESSION_ID": "session-1", "CLAUDE_PID": process.pid}.items():
        monkeypatch.setenv(name, str(value))
    return process
