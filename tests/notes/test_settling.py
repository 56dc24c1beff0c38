"""Delete, fold, park, keep and later, and their undoing."""

import json
import os
import shutil
import time

import pytest

from support.commands import sweepkit, undo
from support.notes import OPEN, Notes, committed, note
from support.project import files_in, git, write
from support.tools import shim

TODAY = time.strftime("%Y-%m-%d")
LEDGER = ".loose-ends/ledger.json"


def ledger(root):
    return {entry["path"]: entry["verdict"] for entry in json.loads((root / LEDGER).read_text())["entries"]}


def test_the_five_verdicts_and_their_undo(repo):
    verdicts = {f"{name}-plan.md": name for name in ("delete", "fold", "park", "keep", "later")}
    committed(repo.root, {path: note(name) for path, name in verdicts.items()})
    before, notes = repo.state(), Notes.scan(repo.root)
    dry = notes.decide(verdicts)
    assert dry.summary["would"] == 4
    assert "add 1 open item (1 line) of fold-plan.md to TODO.md" in dry.out
    assert repo.state() == before

    notes.settle({**verdicts, "park-plan.md": "park:waiting for v2"})
    texts = {path.name: path.read_text() for path in repo.root.glob("*.md")}
    assert texts == {
        "TODO.md": f"# To do\n\n## Folded in from fold-plan.md ({TODAY})\n\n### fold plan\n\n- [ ] fold step 0\n",
        "park-plan.md": f"# park plan\n\n> Parked {TODAY} — waiting for v2\n\n- [ ] park step 0\n",
        "keep-plan.md": note("keep"),
        "later-plan.md": note("later"),
    }
    assert repo.git("diff", "--cached", "--name-status").split() == ["D", "delete-plan.md", "D", "fold-plan.md"]
    assert list(ledger(repo.root).items()) == sorted(pair for pair in verdicts.items() if pair[1] != "later")
    undo()
    assert repo.state() == before


def test_a_judged_note_stays_quiet_until_it_is_edited(repo):
    write(repo.root, {"a-plan.md": note("a"), "b-plan.md": note("b")})
    notes = Notes.scan(repo.root)
    notes.settle({"a-plan.md": "park", "b-plan.md": "keep"})
    assert Notes.scan(repo.root).report.summary["judged"] == 2
    assert notes.settle({"a-plan.md": "park", "b-plan.md": "keep"}).summary["already"] == 2
    assert "parked" in Notes.scan(repo.root, "--no-ledger").codes("a-plan.md")
    write(repo.root, {"b-plan.md": note("b", 2)})
    assert Notes.scan(repo.root).listed == ["b-plan.md"]


def test_what_git_could_not_give_back_comes_from_the_trash(repo, home):
    committed(repo.root, {"edited-plan.md": note("committed")})
    write(repo.root, {"staged-plan.md": note("staged")})
    repo.git("add", "staged-plan.md")
    names = ("edited-plan.md", "staged-plan.md", "new/é [*?] plan.markdown", "notes/PLAN.MD", "-plan.md")
    write(repo.root, {name: note(f"n{number}") for number, name in enumerate(names)})
    write(repo.worktree("lane", home / "code/lane"), {"lane-plan.md": note("lane")})
    before, notes = repo.state(), Notes.scan(repo.root)
    assert notes.settle(dict.fromkeys([*names, "lane-plan.md"], "delete")).summary["done"] == 6
    assert Notes.scan(repo.root, "--no-ledger").listed == []
    repo.collect_garbage()
    undo()
    assert repo.state() == before
    assert repo.git("show", ":staged-plan.md") + "\n" == note("staged")


def test_a_verdict_on_a_run_covers_the_files_shown_and_no_others(repo):
    write(repo.root, {f".superpowers/run/{name}-brief.md": name for name in "abcd"})
    notes = Notes.scan(repo.root)
    write(repo.root, {".superpowers/run/e-brief.md": "new"})
    notes.settle({".superpowers/run/a-brief.md": "delete"})
    assert os.listdir(repo.root / ".superpowers/run") == ["e-brief.md"]


def test_a_branch_is_never_rewritten_and_the_user_gets_the_command(repo):
    tip = repo.branch("spike", {"my plan.md": OPEN})
    notes = Notes.scan(repo.root)
    assert "Needs you" in notes.decide({"my plan.md": "fold"}).out
    assert "rm -- 'my plan.md'" in notes.settle({"my plan.md": "fold"}).out
    assert repo.git("rev-parse", "spike") == tip
    assert "- [ ] second" in (repo.root / "TODO.md").read_text()
    assert Notes.scan(repo.root).listed == []


def test_a_note_edited_since_the_scan_is_skipped(repo):
    write(repo.root, {"plan.md": OPEN})
    notes = Notes.scan(repo.root)
    write(repo.root, {"plan.md": OPEN + "- [ ] third\n"})
    assert "edited since the scan" in notes.settle({"plan.md": "delete"}, expect=1).out
    assert (repo.root / "plan.md").exists()
    assert not (repo.root / LEDGER).exists()


def test_a_note_on_a_branch_that_was_edited_since_the_scan_is_skipped(repo):
    repo.branch("spike", {"plan.md": OPEN})
    notes = Notes.scan(repo.root)
    repo.branch("spike", {"plan.md": OPEN + "- [ ] third\n"})
    assert "edited since the scan" in notes.settle({"plan.md": "fold"}, expect=1).out
    assert not (repo.root / "TODO.md").exists()


def test_a_series_that_has_lost_a_file_since_the_scan_is_skipped(repo):
    write(repo.root, {f".superpowers/run/{name}-brief.md": name for name in "abcd"})
    notes = Notes.scan(repo.root)
    write(repo.root, {".superpowers/run/d-brief.md": None})
    said = notes.settle({".superpowers/run/a-brief.md": "delete"}, expect=1).out
    assert "d-brief.md is no longer a note" in said


def test_nothing_is_folded_into_a_list_that_is_not_text(repo):
    write(repo.root, {"plan.md": OPEN, "TODO.md": b"\0\0binary\0"})
    assert "cannot be added to" in Notes.scan(repo.root).decide({"plan.md": "fold"}, expect=1).out


def test_undo_waits_for_the_checkout_whose_ledger_it_wrote(repo, home):
    lane = repo.worktree("lane", home / "code/lane")
    write(lane, {"plan.md": OPEN})
    Notes.scan(lane).settle({"plan.md": "keep"})
    shutil.rmtree(lane)
    assert "lane is gone; put it back" in undo(expect=1).out
    assert not lane.exists()


def test_undo_waits_for_a_worktree_that_has_lost_its_link_to_git(repo, home):
    lane = repo.worktree("lane", home / "code/lane")
    committed(lane, {"plan.md": OPEN})
    Notes.scan(lane).settle({"plan.md": "delete"})
    (repo.root / ".git/worktrees").rename(home / "worktrees")
    assert "has lost its link to git" in undo(expect=1).out
    (home / "worktrees").rename(repo.root / ".git/worktrees")
    undo()
    assert git(lane, "status", "--porcelain") == ""


def test_the_dry_run_says_what_a_fold_leaves_behind(repo):
    write(repo.root, {"plan.md": "# Plan\n\n- [ ] **Step 1**\n\nRun this.\nThen that.\n"})
    assert "2 lines of unindented text below them left behind" in Notes.scan(repo.root).decide({"plan.md": "fold"}).out


def test_folds_that_are_refused(repo, home):
    write(
        repo.root, {"plan.md": OPEN, "other-plan.md": note("other"), "handoff.md": "# Handoff\n\nThe key is rotated.\n"}
    )
    os.symlink(home, repo.root / "link")
    git(repo.root, "init", "-q", "nested")
    before, notes = files_in(home / "code"), Notes.scan(repo.root)
    assert "nothing to fold" in notes.settle({"handoff.md": "fold"}, expect=1).out
    for into in (
        "../TODO.md",
        f"{home}/TODO.md",
        "~/TODO.md",
        "link/TODO.md",
        ".git/TODO.md",
        "nested/TODO.md",
        "app.txt",
        "plan.md",
    ):
        shown = into.replace(str(home), "~")
        assert f"the destination {shown}" in notes.settle({"plan.md": f"fold:{into}"}, expect=1).out
    assert files_in(home / "code") == before
    assert not (home / "TODO.md").exists()
    notes.settle({"plan.md": "fold:other-plan.md", "other-plan.md": "delete"}, expect=1)
    assert (repo.root / "plan.md").exists()


@pytest.mark.parametrize("target", ["../outside.md", "ABSOLUTE", "README.md", "CHECKOUT"])
def test_an_edited_plan_reaches_no_other_file(repo, target):
    write(repo.root, {"plan.md": OPEN, "../outside.md": OPEN, "../plan.md": OPEN, "README.md": OPEN})
    before, notes = repo.state(), Notes.scan(repo.root)
    edits = {"ABSOLUTE": {"paths": [f"{repo.root.parent}/outside.md"]}, "CHECKOUT": {"checkout": str(repo.root.parent)}}
    notes.items[0].update(edits.get(target, {"paths": [target]}), decision="delete")
    notes.save()
    assert notes.apply(expect=1).summary["skipped"] == 1
    assert repo.state() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_what_is_written_keeps_the_encoding_and_line_ends(repo, encoding):
    files = {"TODO.md": "# À faire\r\n\r\n- [ ] thé", "plan.md": "# Café plan\r\n\r\n- [ ] crème\r\n"}
    write(repo.root, {**{path: text.encode(encoding) for path, text in files.items()}, "b-plan.md": note("brûlée")})
    before = repo.state()
    Notes.scan(repo.root).settle({"plan.md": "park", "b-plan.md": "fold"})
    todo, plan = ((repo.root / path).read_bytes().decode(encoding) for path in files)
    assert todo.startswith(files["TODO.md"] + "\r\n")
    assert todo.endswith("- [ ] brûlée step 0\r\n")
    assert plan.startswith("# Café plan\r\n\r\n> Parked")
    assert "\n" not in (todo + plan).replace("\r\n", "")
    undo()
    assert repo.state() == before


def test_undo_of_one_fold_leaves_the_other_and_the_users_own_lines(repo):
    write(repo.root, {"TODO.md": "# Mine\n", "a-plan.md": note("a"), "b-plan.md": note("b")})
    notes = Notes.scan(repo.root)
    notes.settle({"a-plan.md": "fold", "b-plan.md": "fold"})
    write(repo.root, {"TODO.md": (repo.root / "TODO.md").read_text() + "- [ ] later\n"})
    undo("--only", notes.row("a-plan.md")["id"])
    text = (repo.root / "TODO.md").read_text()
    assert "a step" not in text
    assert text.endswith("- [ ] b step 0\n- [ ] later\n")
    assert ledger(repo.root) == {"b-plan.md": "fold"}


def test_undo_overwrites_nothing_newer(repo):
    write(repo.root, {"a-plan.md": note("a"), "b-plan.md": note("b")})
    Notes.scan(repo.root).settle({"a-plan.md": "delete", "b-plan.md": "park"})
    write(repo.root, {"a-plan.md": "newer", "b-plan.md": "newer"})
    assert undo(expect=1).summary["failed"] == 2
    assert sweepkit("undo", expect=1).summary["failed"] == 2
    assert {path.read_text() for path in repo.root.glob("*.md")} == {"newer"}


@pytest.mark.parametrize("content", ["{", "[]", '{"version": 2, "entries": []}', "<<<<<<< ours\n", '{"version": 1}'])
def test_a_damaged_or_newer_ledger_is_never_overwritten(repo, content):
    write(repo.root, {"plan.md": OPEN, LEDGER: content})
    before, notes = repo.state(), Notes.scan(repo.root)
    assert "ledger.json" in notes.notices
    assert notes.settle({"plan.md": "delete"}, expect=1).refused("ledger.json")
    assert repo.state() == before


def test_ledgers_of_two_branches_merge(repo):
    committed(repo.root, {f"{name}-plan.md": note(name) for name in "abcde"})
    Notes.scan(repo.root).settle({"a-plan.md": "keep", "c-plan.md": "keep", "e-plan.md": "keep"}, "--commit")
    repo.git("branch", "other")
    for branch, path in (("other", "b-plan.md"), ("main", "d-plan.md")):
        repo.git("checkout", "-q", branch)
        Notes.scan(repo.root).settle({path: "keep"}, "--commit")
    repo.git("merge", "-q", "other")
    assert Notes.scan(repo.root).report.summary["judged"] == 5


def test_a_note_needs_a_verdict_that_exists(repo):
    write(repo.root, {"plan.md": OPEN})
    notes = Notes.scan(repo.root)
    assert notes.apply().summary["selected"] == 0
    assert notes.settle({"plan.md": "approve"}, expect=2).refused("delete, fold, park, keep, later")
    assert sweepkit("apply", "--plan", notes.path, "--also", notes.items[0]["id"], expect=2).refused("needs a verdict")


def test_undo_takes_a_fold_out_though_the_text_above_it_has_shrunk(repo):
    write(repo.root, {"TODO.md": "# Mine\n\n- [ ] old\n", "plan.md": OPEN})
    Notes.scan(repo.root).settle({"plan.md": "fold"})
    write(repo.root, {"TODO.md": (repo.root / "TODO.md").read_text().replace("- [ ] old\n", "")})
    undo()
    assert (repo.root / "TODO.md").read_text() == "# Mine\n\n"


def test_two_notes_with_the_same_items_add_them_once(repo):
    write(repo.root, {"a-plan.md": OPEN, "b-plan.md": OPEN})
    Notes.scan(repo.root).settle({"a-plan.md": "fold:TODO.md", "b-plan.md": "fold:TODO.md"})
    assert (repo.root / "TODO.md").read_text().count("second") == 1


@pytest.mark.parametrize("path", ["plan.md", "TODO.md", LEDGER])
@pytest.mark.parametrize("state", ["skip-worktree", "merge conflict", "intent-to-add"])
def test_an_index_entry_that_undo_could_not_put_back_is_refused(repo, path, state):
    committed(repo.root, {"plan.md": OPEN, "TODO.md": "# Mine\n", LEDGER: '{"version": 1, "entries": []}'})
    blob = repo.git("rev-parse", f":{path}")
    if state == "skip-worktree":
        repo.git("update-index", "--skip-worktree", path)
    else:
        repo.git("rm", "-q", "--cached", path)
        stages = "".join(f"100644 {blob} {stage}\t{path}\n" for stage in (1, 2, 3)).encode()
        repo.git(*(["add", "-N", path] if state == "intent-to-add" else ["update-index", "--index-info"]), stdin=stages)
    before, ran = repo.state(), Notes.scan(repo.root).settle({"plan.md": "fold"}, expect=1)
    assert state in ran.out + ran.err
    assert repo.state() == before


def test_a_private_folder_keeps_its_mode_and_a_fold_from_it_warns(repo):
    write(repo.root, {"notes/plan.md": OPEN, "TODO.md": "# Mine\n", "b-plan.md": note("b")})
    (repo.root / "notes").chmod(0o700)
    before, notes = repo.state(), Notes.scan(repo.root)
    assert "git ignores the note" in notes.decide({"notes/plan.md": "fold:new.md"}).out
    assert "--commit leaves it out" in notes.settle({"notes/plan.md": "fold"}).out
    undo()
    assert repo.state() == before


def test_a_binary_list_and_a_path_outside_are_named(repo):
    write(repo.root, {"plan.md": OPEN, "list.md": bytes(range(256))})
    notes = Notes.scan(repo.root)
    assert "cannot be added to" in notes.settle({"plan.md": "fold:list.md"}, expect=1).out
    notes.items[0].update(paths=["../plan.md"], decision="delete")
    notes.save()
    assert "is outside the repository" in notes.apply(expect=1).out


def test_a_note_edited_at_the_last_moment_stays(repo, monkeypatch, home):
    tree = repo.worktree("lane", home / "lane")
    committed(tree, {"plan.md": OPEN})
    notes = Notes.scan(repo.root)
    shim(monkeypatch, "git", f'case "$PWD $*" in "{tree} "*diff-files*) echo more >> plan.md;; esac; exec "$REAL" "$@"')
    assert "edited at the last moment" in notes.settle({"plan.md": "delete"}, expect=1).out
    assert (tree / "plan.md").exists()


def test_undo_names_the_saved_copy_when_the_worktree_is_gone(repo, home):
    tree = repo.worktree("lane", home / "lane")
    committed(tree, {"plan.md": OPEN})
    Notes.scan(repo.root).settle({"plan.md": "delete"})
    repo.git("worktree", "remove", "--force", tree)
    assert "take the files from" in undo(expect=1).out


def test_a_note_may_hold_text_that_the_locale_cannot_spell(repo, monkeypatch):
    write(repo.root, {"plan.md": "# Café plan\n\nStatus: ébauche\n\n- [ ] crème\n".encode()})
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    assert Notes.scan(repo.root).settle({"plan.md": "delete"}).summary["done"] == 1
