"""A review on the page that was begun with the release goes on with the working tree."""

from released.scene import find
from support.commands import request


def test_its_decisions_are_taken_up(scene, current, processes):
    scene.add_notes()
    scene.add_finished_work()
    path, plan = scene.old_plan("sweep", *scene.repo, "--offline")
    page, decided = scene.home / "page.html", scene.home / "decided.json"

    def serve(version):
        flags = ["--in", path, "--out", page, "--verdicts", decided, "--serve", "--no-open"]
        return processes.start(*version.script("build_page"), *flags, cwd=scene.home)

    batch = {
        find(plan, "worktree", "landed")["id"]: {"decision": "approve"},
        find(plan, "note", "docs/plans/fold-plan.md")["id"]: {"decision": "fold", "into": "TODO.md"},
    }
    assert request(serve(scene.release).greeting.split()[-1], "verdicts", batch) == 200
    assert serve(current).greeting.startswith("Taking up 2 verdicts ")
    scene.user(current).run("sweep", *scene.repo, "--offline", "--out", path)
    assert serve(current).greeting.startswith("Taking up 2 verdicts ")
