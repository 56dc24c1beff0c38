"""The pool, as its callers see it."""

import json
import time
from pathlib import Path

from support.commands import sweepkit


class Pool:
    def __init__(self, root, *identity):
        self.root, self._identity = root, identity

    def by(self, agent_id):
        return Pool(self.root, "--agent-id", agent_id)

    def run(self, *arguments, **options):
        return sweepkit("pool", *arguments, *self._identity, **{"cwd": self.root, **options})

    def json(self, *arguments, **options):
        return self.run(*arguments, "--output=json", **options).json

    def add(self, *arguments):
        return Path(self.json("add", *arguments)["path"])

    def new(self, name, *arguments):
        return self.add(name, "--create", *arguments)

    def refusal(self, *arguments, expect=1):
        answer = self.json(*arguments, expect=expect)
        assert list(answer) == ["schema_version", "error", "retryable", "message"]
        return answer["error"]

    def slots(self, *arguments):
        return [slot for pool in self.json("list", *arguments)["pools"] for slot in pool["slots"]]

    def slot(self, path):
        return next(slot for slot in self.slots() if slot["path"] == str(path))


def age(slot_path, days):
    """Move every time in a slot's record back."""
    file = slot_path.parent / "pool.json"
    registry = json.loads(file.read_text())
    for slot in (each for each in registry["slots"] if slot_path.name.endswith(each["id"])):
        slot.update(dict.fromkeys(("used_ms", "created_ms"), int((time.time() - days * 86400) * 1000)))
    file.write_text(json.dumps(registry))
