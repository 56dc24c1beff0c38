"""Rollback and undo put back what they can, and say truly what they could not."""

import shutil

import pytest

from support.commands import sweepkit, undo
from support.notes import Notes, note
from support.project import files_in, write
from support.tools import just_before, shim
from sweepkit.core import runs, trash
from sweepkit.core import undo as core_undo
from sweepkit.core.apply import ApplyLoop
from sweepkit.core.handler import FinalHandler, Handler, Setting
from sweepkit.core.outcome import Action
from sweepkit.core.plan import SAFE, Fields, Finding, Plan, judged
from sweepkit.errors import SweepkitError


@pytest.fixture
def tree(project):
    path = project.landed_worktree("fix")
    write(path, {".env": "SECRET", "notes/log": "old", "notes/other": "mine"})
    return path


@pytest.fixture
def conflicted(project, tree, monkeypatch):
    """An apply that failed, because a program wrote to a folder that had just gone to the trash."""
    plan = project.scan("--offline")
    late = f"mkdir {tree}/notes && printf new >{tree}/notes/log"
    fake = shim(monkeypatch, "git", f'if [ -e {tree}/.git -a ! -e {tree}/notes ]; then {late}; fi; exec "$REAL" "$@"')
    ran = plan.apply(expect=1)
    fake.unlink()
    return ran


def test_a_rollback_puts_back_every_file_that_it_can(tree, conflicted):
    assert [(tree / name).read_text() for name in (".env", "notes/other", "notes/log")] == ["SECRET", "mine", "new"]
    assert "notes/log exists again" in conflicted.out
    assert "trash/0/files/notes" in conflicted.out
    assert "has been put back" not in conflicted.out
    assert "notes/log exists again" in sweepkit("undo", expect=1).out
    (tree / "notes/log").unlink()
    undo()
    assert (tree / "notes/log").read_text() == "old"


def test_what_a_rollback_left_does_not_stop_the_next_clean_up(project, tree, conflicted, home):
    project.scan("--offline").apply()
    assert not tree.exists()
    assert sorted(path.read_text() for path in (home / ".sweepkit").rglob("files/notes/log")) == ["new", "old"]


def test_what_a_rollback_left_is_not_poured_into_a_strangers_folder(project, tree, conflicted):
    project.git("worktree", "remove", "--force", tree)
    write(tree, {"theirs": "x"})
    assert "no longer a worktree" in undo(expect=1).out
    assert list(files_in(tree)) == ["theirs"]


def test_a_live_worktree_gets_its_files_though_its_own_step_cannot_be_reversed(project, tree, home, monkeypatch):
    plan = project.scan("--offline")
    spoil = f"for file in {home}/.sweepkit/runs/*/trash/0/checkout/layout.json; do rm $file; mkdir $file; done"
    shim(monkeypatch, "git", f'case "$*" in *"worktree remove"*) {spoil}; exit 1;; esac; exec "$REAL" "$@"')
    assert "could not all be put back" in plan.apply(expect=1).out
    assert (tree / ".env").read_text() == "SECRET"


def test_after_a_crash_a_strangers_folder_is_not_taken_for_the_worktree(project, tree, monkeypatch):
    plan = project.scan("--offline")
    just_before(monkeypatch, "config --local --list", f'[ -e {tree} ] && rmdir $TMPDIR/just-before || kill -9 "$PPID"')
    plan.apply(expect=-9)
    write(tree, {"theirs": "x"})
    assert "exists again" in undo(expect=1).out
    assert list(files_in(tree)) == ["theirs"]
    shutil.rmtree(tree)
    undo()
    assert (tree / ".env").read_text() == "SECRET"


def test_folded_lines_stay_until_their_note_is_back(project):
    names = [f".scratch/{name}-plan.md" for name in "abcd"]
    write(project.root, {"TODO.md": "# To do\n"})
    write(project.root, {name: note(name[9]) for name in names})
    Notes.scan(project.root, "--all").settle({names[0]: "fold:TODO.md"})
    write(project.root, {names[1]: "newer"})
    assert "only part of it would come back" in sweepkit("undo", expect=1).out
    assert "only part of it is back" in undo(expect=1).out
    assert [(project.root / name).read_text() for name in names] == [note("a"), "newer", note("c"), note("d")]
    assert "b step 0" in (project.root / "TODO.md").read_text()
    assert "c step 0" not in (project.root / "TODO.md").read_text()
    (project.root / names[1]).unlink()
    undo()
    assert (project.root / names[1]).read_text() == note("b")
    assert (project.root / "TODO.md").read_text() == "# To do\n"


class Output(Handler):
    """Saves one file and discards a folder, in the way given."""

    def __init__(self, discard):
        self.discard = discard

    def label(self, item):
        return item.fields["path"]

    def observe(self, shown):
        return shown

    def describe(self, item):
        return [Action("clear it")]

    def act(self, batch):
        ((item, entry),) = batch
        trash.save(entry, item.fields["path"] + "/key", "key")
        folder = item.fields["path"]
        step = entry.record(trash.DISCARD, f"{folder} (rebuild it)", path=folder, stored="scrap/1")
        self.discard(step)
        return {}


def apply_with(handler, label):
    plan = Plan("test", [judged("thing", [label], [Finding(SAFE, "old", "it is old")], {"path": label})], Fields())
    loop = ApplyLoop(Setting(plan, lambda _: None, set()), {"thing": handler}, core_undo.CORE_REVERSERS)
    return loop.apply(plan.items, for_real=True)


@pytest.mark.parametrize(("deleted", "opening"), [("out", ""), ("out/deep", "perhaps part of ")])
def test_a_rollback_names_output_that_was_deleted_in_place(home, deleted, opening):
    def fail(step):
        shutil.rmtree(home / deleted)
        raise SweepkitError("it broke")

    write(home, {"out/key": "mine", "out/deep/built": "x"})
    applied = apply_with(Output(fail), str(home / "out"))
    assert applied.outcomes[0].message.endswith(f"except for {opening}{home}/out (rebuild it)")
    assert applied.put_back == []
    assert (home / "out/key").read_text() == "mine"


def test_ctrl_c_names_output_that_was_deleted_in_place(home):
    def interrupt(step):
        shutil.rmtree(home / "out")
        raise KeyboardInterrupt

    write(home, {"out/key": "mine", "out/built": "x"})
    with pytest.raises(KeyboardInterrupt, match="rebuild it"):
        apply_with(Output(interrupt), str(home / "out"))


def test_lost_counts_an_item_that_comes_back_without_its_output(home):
    write(home, {"out/key": "mine", "out/built": "x"})
    apply_with(Output(lambda step: shutil.rmtree(home / "out")), str(home / "out"))
    ran = undo("--json").json
    assert [ran["summary"][key] for key in ("done", "lost", "partly_lost")] == [1, 1, 1]
    assert ran["results"][0]["lost"] == [f"{home}/out (rebuild it)"]


class Stubborn(FinalHandler):
    label, observe = Output.label, Output.observe

    def describe(self, item):
        return [Action("end it", reversible=False)]

    def finish(self, items):
        raise SweepkitError("it would not go")


def test_a_process_that_survived_is_not_gone_for_good():
    apply_with(Stubborn(), "server, pid 7")
    ran = undo()
    assert "Gone for good" not in ran.out
    assert "it would not go" in ran.out
    assert ran.summary["lost"] == 0
    assert runs.describe(runs.load_all()[0])[0]["items"][0]["state"] == "failed"


def test_a_deletion_that_broke_off_is_not_said_to_be_put_back(home):
    applied = apply_with(Stubborn(), str(home / "base"))
    assert applied.outcomes[0].message == "it may be partly deleted: it would not go"
    assert applied.put_back == []
    assert "did not finish" in undo().out


def test_nothing_chosen_is_not_nothing_safe(project):
    project.landed_branch("fix")
    assert "Nothing in the plan was chosen" in sweepkit("apply", "--verdicts", project.scan("--offline").path).out
