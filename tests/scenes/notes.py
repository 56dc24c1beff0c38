from scenes import Scene
from support import notes
from support.faults import SOAK


def note(stage):
    decisions = {"a-plan.md": "fold", "b-plan.md": "park"}
    return Scene(["scan"], _committed_notes(stage, decisions))


def commit(stage):
    decisions = {"a-plan.md": "fold"}
    if SOAK:
        decisions["b-plan.md"] = "park"
    return Scene(["scan"], _committed_notes(stage, decisions), flags=["commit"])


def _committed_notes(stage, decisions):
    files, approved = {"TODO.md": "# To do\n"}, []
    for path, decision in decisions.items():
        files[path] = notes.note(path[0])
        approved.append({"paths": [path], "decision": decision})
    notes.committed(stage.project.root, files)
    return approved
