"""Where notes are found, and what is never a candidate."""

import json
import os

import pytest

from support.commands import sweepkit
from support.notes import OPEN, Notes, committed, note
from support.project import files_in, git, write


def test_counts_of_one_are_in_the_singular(repo):
    write(repo.root, {"new-plan.md": note("new")})
    report = Notes.scan(repo.root).report.out
    assert " 1 wants a decision" in report
    assert " 1 files" not in report


def test_the_five_sources_with_their_weights(repo, home):
    committed(repo.root, {"tracked-plan.md": note("tracked"), ".gitignore": ".superpowers/\n.claude/\n"})
    repo.branch("spike", {"spike-plan.md": note("spike")})
    write(repo.worktree("outside", home / "elsewhere"), {"outside-plan.md": note("outside")})
    write(repo.worktree("lane"), {"lane-plan.md": note("lane")})
    write(repo.root, {"new-plan.md": note("new"), ".superpowers/brief.md": note("scratch")})
    write(repo.root, {".claude/worktrees/forgotten/NIGHT-REPORT.md": note("night")})
    notes = Notes.scan(repo.root)
    assert {path: notes.row(path)["score"] for path in notes.listed} == {
        "tracked-plan.md": 4 + 2,
        "new-plan.md": 5 + 4 + 4 + 2,
        "spike-plan.md": 5 + 5 + 4 + 2,
        ".superpowers/brief.md": 5 + 4 + 4 + 3 + 2,
        "outside-plan.md": 5 + 4 + 4 + 4 + 2,
        "lane-plan.md": 5 + 4 + 4 + 4 + 2,
        "NIGHT-REPORT.md": 5 + 4 + 4 + 4 + 2,
    }
    assert len(notes.listed) == notes.report.summary["decisions"] == 7
    assert "it exists only on spike" in notes.report.out
    assert "7 want a decision" in notes.report.out
    assert {item["verdict"] for item in notes.items} == {"ask"}


def test_a_scan_changes_nothing_and_repeats_byte_for_byte_from_any_folder(repo):
    committed(repo.root, {"docs/a-plan.md": note("a")}, days=50)
    repo.branch("spike", {"b-plan.md": note("b")})
    write(repo.root, {"c-plan.md": note("c")})
    before = files_in(repo.root), files_in(repo.root / ".git")
    first = Notes.scan(repo.root).path
    assert first.read_text() == sweepkit("scan", "--json", cwd=repo.root / "docs").out
    assert (files_in(repo.root), files_in(repo.root / ".git")) == before
    assert first.stat().st_mode & 0o777 == 0o600


def test_from_a_linked_worktree_the_main_checkout_is_the_other_one(repo):
    committed(repo.root, {"shared-plan.md": note("shared")})
    tree = repo.worktree("lane")
    write(repo.root, {"main-plan.md": note("main")})
    notes = Notes.scan(tree)
    assert notes.listed == ["main-plan.md", "shared-plan.md"]
    assert [notes.row(path)["checkout"] for path in notes.listed] == [str(repo.root), str(tree)]


def test_another_worktree_gives_up_the_same_notes_as_it_does_from_inside(repo, home):
    lane = repo.worktree("lane", home / "code/lane")
    committed(lane, {".gitignore": "drafts/\n*.local.md\n", "src/deep/code.js": "", "src/edited-plan.md": note("old")})
    paths = [
        "drafts/top-plan.md",
        "src/deep/drafts/more/tracked-parent-plan.md",
        "new/er/drafts/untracked-parent-plan.md",
        "new/er/UPPER-PLAN.MD",
        "only/ignored-plan.local.md",
        "src/edited-plan.md",
        "src/staged-plan.markdown",
    ]
    write(lane, {path: note(f"n{number}") for number, path in enumerate(paths)})
    git(lane, "add", "src/staged-plan.markdown")
    assert Notes.scan(repo.root).listed == Notes.scan(lane).listed == sorted(paths)


def test_a_note_on_many_branches_is_one_row_and_one_that_head_once_held_is_none(repo):
    committed(repo.root, {"old-plan.md": note("old")})
    repo.branch("stale")
    repo.advance({"old-plan.md": None})
    repo.branch("one", {"plan.md": OPEN})
    repo.branch("two", {"plan.md": OPEN})
    notes = Notes.scan(repo.root)
    assert notes.listed == ["plan.md"]
    assert sorted(notes.row("plan.md")["branches"]) == ["one", "two"]


def test_remote_branches_are_read_only_when_asked(project):
    project.branch("theirs", {"plan.md": OPEN})
    project.git("push", "-q", "origin", "theirs")
    project.git("branch", "-D", "theirs")
    assert Notes.scan(project.root).listed == []
    assert Notes.scan(project.root, "--remotes").row("plan.md")["branches"] == ["origin/theirs"]


NEVER = """
    README.md CLAUDE.md CHANGELOG.md CONTRIBUTING.md LICENSE.md AGENTS.md GEMINI.md CLAUDE.local.md
    tools/deploy/SKILL.md tools/deploy/plan.md tools/deploy/references/plan.md
    .cursor/commands/plan.md .cursor/rules/plan.md .kiro/steering/plan.md .agent/workflows/plan.md .x/memory/plan.md
    .planning/STATE.md .planning/PROJECT.md openspec/specs/cli/spec.md .specify/plan.md .changeset/plan.md
    .github/plan.md .gitlab/plan.md test-fixtures/plan.md doc-templates/plan.md examples/plan.md benchmark/plan.md
    __snapshots__/plan.md PLAN_TEMPLATES.md lib/prompts/plan.md
    rfcs/0001-plan.md docs/adr/plan.md _posts/2024-01-01-plan.md site/docs/plan.md
    node_modules/x/plan.md vendor/x/plan.md .venv/lib/plan.md
"""
COLLECTED = """
    .claude/plans/x.md .superpowers/x.md docs/superpowers/x.md docs/plans/x.md .planning/phases/01-a/x.md
    .planning/quick/x.md .planning/debug/x.md .planning/milestones/x.md .gsd/x.md openspec/changes/a/x.md
    .kiro/specs/a/x.md specs/001-a/x.md thoughts/x.md .sisyphus/x.md .scratch/x.md .cursor/plans/x.md
    docs/plans/fix-the-templates/x.md
"""


def test_files_with_a_role_are_never_candidates(repo):
    files = {path: note(path) for path in NEVER.split()}
    files["lib/agents/review.md"] = "---\ndescription: Reviews code\n---\n" + note("review")
    files["pages/plan.md"] = "---\nlayout: page\n---\n" + note("page")
    committed(repo.root, {**files, "site/mkdocs.yml": "", "real-plan.md": OPEN})
    os.symlink("real-plan.md", repo.root / "link-plan.md")
    git(repo.root, "init", "-q", "nested")
    write(repo.root, {"nested/plan.md": OPEN, "env/pyvenv.cfg": "", "env/plan.md": OPEN, ".git/info/exclude": "env"})
    assert Notes.scan(repo.root, "--all", "--min-signal", "-9").listed == ["real-plan.md"]


def test_in_a_folder_of_notes_plain_text_is_a_note(repo):
    committed(repo.root, {path: f"About {path}.\n" for path in COLLECTED.split()})
    assert Notes.scan(repo.root).listed == sorted(COLLECTED.split())


def test_documents_are_set_aside_until_the_threshold_is_moved(repo):
    documents = {
        "2024-05-01-launch.md": "# We launched\n",
        "AUDIT_LOG.md": "# Audit log documentation\n",
        "setup-guide.md": "# Setup\n\n- [ ] install it\n\n## Next steps\n",
    }
    write(repo.root, documents)
    assert Notes.scan(repo.root).report.summary["documents"] == 3
    assert Notes.scan(repo.root, "--min-signal", "-9").listed == sorted(documents)


def test_a_committed_completion_report_is_listed_and_the_cutoff_moves(repo):
    committed(repo.root, {"IMPLEMENTATION_SUMMARY.md": "# Login\n\nIt works.\n"})
    assert Notes.scan(repo.root).codes("IMPLEMENTATION_SUMMARY.md") == ["orphan", "completion-report"]
    assert Notes.scan(repo.root, "--min-loose", "7").report.summary["below_cutoff"] == 1


def test_runs_are_one_row(repo):
    names = {".superpowers/big": "a-brief b-brief a-report b-report", ".superpowers/small": "a-brief b-brief c-brief"}
    write(repo.root, {f"{run}/{name}.md": f"{run} {name}\n" for run in names for name in names[run].split()})
    committed(repo.root, {f"specs/00{n}-x/{name}.md": f"{n} {name}\n" for n in (1, 2) for name in ("plan", "spec")})
    notes = Notes.scan(repo.root)
    runs = {item["folder"]: item["contents"] for item in notes.items if item["folder"]}
    assert runs == {".superpowers/big": "2 briefs, 2 reports", **{f"specs/00{n}-x": "1 plan, 1 spec" for n in (1, 2)}}
    assert len(notes.items) == 6
    assert "3 of those are runs, covering 8 files" in notes.report.out


def test_a_note_that_cannot_be_read_is_reported_and_the_scan_goes_on(repo):
    repo.branch("spike", {"huge-on-branch.md": "x" * 1_000_001})
    write(repo.root, {"binary.md": bytes(range(256)), "huge.md": "x" * 1_000_001, "plan.md": OPEN})
    os.mkfifo(repo.root / "pipe.md")
    notes = Notes.scan(repo.root)
    assert notes.listed == ["plan.md"]
    assert notes.report.summary["unreadable"] == 3
    assert "binary.md was not read: it is binary" in notes.notices
    assert notes.notices.count("1,000,000 bytes") == 2


def test_a_repository_with_no_commit_is_scanned_and_a_plain_folder_is_refused(home):
    assert sweepkit("scan", "--repo", home, expect=1).refused("not a git repository")
    git(home, "init", "-q", "new")
    write(home / "new", {"plan.md": OPEN})
    assert Notes.scan(home / "new").listed == ["plan.md"]


TEXT = "---\nowner: Zoë\n---\n# Café plan\n\n- [ ] crème\n- [x] brûlée\n"
SAVED = {
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": TEXT.encode("utf-16-be"),
    "latin-1": TEXT.encode("latin-1"),
    "no-final-newline": TEXT.rstrip().encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_note_reads_the_same_however_it_was_saved(repo, form):
    def result(content):
        write(repo.root, {"plan.md": content})
        row = Notes.scan(repo.root).row("plan.md")
        return json.dumps({**row, "hashes": []}).replace("e9e\\n", "e9e")

    assert result(SAVED[form]) == result(TEXT)
