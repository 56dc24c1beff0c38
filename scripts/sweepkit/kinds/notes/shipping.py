"""Did a note's work ship? The evidence is in the repository's history, and not in what the note says of itself."""

from __future__ import annotations

import math
import os
import re
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import Iterable, NamedTuple

from sweepkit.kinds.notes import places, progress, reader, vocabulary
from sweepkit.kinds.notes.data import COMMITTED
from sweepkit.kinds.notes.gone import FileNames
from sweepkit.kinds.notes.model import Note, Shipping
from sweepkit.kinds.notes.timeline import Landing, Moment, Timeline
from sweepkit.kinds.notes.vocabulary import has_word, is_word
from sweepkit.kinds.notes.work_signal import HANDOFF, PLAN, QUEUE, REPORT, SPEC
from sweepkit.text import counted, some_of

_DATE = re.compile(r"(20\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-3]\d)")
_NAME_PART = re.compile(r"\d+|[a-z]+|[^\W\d_a-z]+")
_PAPERWORK = ("plan", "report", "handoff", "brief", "finished", "completion", "paperwork", "note part")
_SUFFIX = re.compile(r"\.[A-Za-z]")
_FILE_IN_TEXT = re.compile(r"(?a)(?<![\w./-])[\w./-]*\.[A-Za-z][\w./-]*")
_LINE_NUMBER = re.compile(r":\d")
_CITED_LINE = re.compile(r"(?a)(?<![\w./-])[\w./-]+:\d")
_WORD = re.compile(r"[^\W\d_]+")
_SHORT_LINE = 6  # words
_NEW_WORK = re.compile(r"(?i)(?:feat|add)")
# The message may be in a here-document.
_COMMIT_COMMAND = re.compile(r"""git commit [^\n"']*?-a?m (["'])(?:\$\(cat <<.*\n)?(?P<subject>.+?)(?:\1|\n)""")
_LAST_COMMIT_FROM = 0.75  # of a plan's length. With more text after it, some tasks may have no commit spelt out.
_MOST_FILES = 0.8  # of those that a plan names and that did not exist; the rest may be examples


class Subject(NamedTuple):
    """What a note is about: `login-plan.md` and `LOGIN_SUMMARY.md` have the same."""

    folder: str  # empty if the words are telling enough without it
    words: tuple[str, ...]


def subject_of(note: Note) -> Subject:
    words = _telling_words(places.stem(note.path))
    series = places.series_folder(note.path)
    if series:
        return Subject(series, words)
    if not words:  # `PLAN.md` and `SUMMARY.md` may be about anything
        return Subject(note.path, words)
    return Subject("" if _are_distinctive(words) else os.path.dirname(note.path), words)


def _date_in_name(note: Note) -> float:
    """The start of that day. Without a date, it is later than any commit."""
    date = _DATE.search(os.path.basename(note.path))
    if not date:
        return math.inf
    import calendar  # it is slow to load, and seldom needed

    return calendar.timegm((*map(int, date.groups()), 0, 0, 0))


def _parts(name: str) -> list[str]:
    return _NAME_PART.findall(vocabulary.split_camel_case(_DATE.sub(" ", name)).lower())


@lru_cache(maxsize=4096)
def _telling_words(name: str) -> tuple[str, ...]:
    words = []
    for part in _parts(name):
        for table in _PAPERWORK:
            if is_word(part, table):
                part = ""
            elif not part.isascii():  # Chinese and Japanese put no space before "plan"
                for entry in sorted(vocabulary.found_in(part, table), key=len, reverse=True):
                    part = part.replace(entry, "")
        if part:
            words.append(part)
    return tuple(words)


def _are_distinctive(words: tuple[str, ...]) -> bool:
    named = [word for word in words if not word.isdigit() and not is_word(word, "part")]
    return len(named) >= 2 or any(not word.isascii() and len(word) >= 4 for word in named)


class _PlannedFiles(NamedTuple):
    """The files that a note names, and that did not exist before it."""

    added: dict[str, Moment]  # these exist
    removed: list[str]  # these were added, and are gone again
    missing: list[str]
    promised: set[str]  # the note says in so many words that it will create these


class Evidence:
    def __init__(self, timeline: Timeline, files: FileNames, notes: Iterable[Note]) -> None:
        self._timeline = timeline
        self._files = files
        self._notes = notes

    def of(self, note: Note) -> Shipping:
        if note.role == REPORT or (note.role == HANDOFF and progress.claim_to_be_over(note)):
            text = self._came_with_its_changes(note)
            return Shipping(text, is_whole=bool(text))
        planned = self._planned_files(note)
        unmade = planned.promised.intersection(planned.missing)
        if unmade:  # this outweighs any other evidence
            verb = "is" if len(unmade) == 1 else "are"
            # It may exist all the same: ignored by git, or with a real date in place of "YYYYMMDD".
            text = f"{counted(len(unmade), 'file')} that it meant to create {verb} not in the repository as named"
            text += f" ({some_of([os.path.basename(name) for name in sorted(unmade)], 1)})"
            return Shipping(text, has_begun=bool(planned.added))
        text = (
            self._files_were_added(note, planned)
            or self._commits_were_made(note)
            or self._report_follows(note)
            or self._branch_landed(note)
            or self._commit_names_it(note)
        )
        return Shipping(text, is_whole=bool(text), has_begun=bool(planned.added))

    def _first_written(self, note: Note) -> Moment:
        added = self._timeline.last_added(note.path) if note.found.tracking == COMMITTED else None
        return added or Moment(note.time)

    def _planned_files(self, note: Note) -> _PlannedFiles:
        written = self._first_written(note)
        dated = _date_in_name(note)
        planned = _PlannedFiles({}, [], [], _promised_files(note))
        for name in sorted(note.file_names):
            if places.is_markdown(name):
                continue
            made_as = name if self._timeline.first_added(name) else os.path.basename(name)  # in another folder
            added = self._timeline.first_added(made_as)
            if added and (added > written or (name in planned.promised and self._came_first(added, written, dated))):
                if self._files.exists(made_as):
                    planned.added[name] = added
                else:
                    planned.removed.append(name)
            elif not self._timeline.first_added(name) and self._files.could_be_made(name):
                planned.missing.append(name)
        return planned

    def _came_first(self, added: Moment, written: Moment, dated: float) -> bool:
        """A squashed branch brings a plan and its files in one commit. A plan may also be committed last."""
        return (added == written or dated <= added.time) and self._timeline.is_one_piece_of_work(added)

    def _files_were_added(self, note: Note, planned: _PlannedFiles) -> str:
        if not planned.added or (note.role not in (PLAN, SPEC) and not places.series_folder(note.path)):
            return ""
        added = {}
        for name, moment in planned.added.items():
            # It may only mean to build on a file that another plan has made.
            if name in planned.promised or self._planners[os.path.basename(name)] <= {subject_of(note)}:
                added[name] = moment
        # A plan may name one file both by its path and by its bare name.
        count = sum(not any(other.endswith(f"/{name}") for other in added) for name in added)
        if count < 2 and planned.promised.isdisjoint(added):
            return ""
        if len(added) < _MOST_FILES * (len(added) + len(planned.missing)) or len(planned.removed) >= len(added):
            return ""
        written = self._first_written(note)
        if note.time > max(written, *added.values()).time:  # it was edited since, and may have gained new work
            return ""
        when = "after it" if min(added.values()) > written else "with it or after it"
        if min(added.values()) < written:
            when = "since the date in its name"
        example = os.path.basename(min(planned.promised.intersection(added) or added))
        if count == 1:
            return f"{example}, which it planned, was added {when}"
        return f"{count:,} files that it planned, such as {example}, were added {when}"

    @cached_property
    def _planners(self) -> dict[str, set[Subject]]:
        """For each file's name, the subjects of the plans and specs that have it."""
        planners = defaultdict(set)
        for note in self._notes:
            if note.role in (PLAN, SPEC):
                subject = subject_of(note)
                for name in note.file_names:
                    planners[os.path.basename(name)].add(subject)
        return planners

    def _commits_were_made(self, note: Note) -> str:
        """A plan may spell out a `git commit` for each of its tasks."""
        commands = list(_COMMIT_COMMAND.finditer(note.text)) if note.role == PLAN else []
        subjects = list(dict.fromkeys(command["subject"].strip() for command in commands))
        if len(subjects) < 2 or commands[-1].end() < len(note.text) * _LAST_COMMIT_FROM:
            return ""
        since = min(self._first_written(note).time, _date_in_name(note))
        for subject in subjects:
            made = self._timeline.last_said(subject)
            if not made or made.time < since or self._timeline.last_said(f'Revert "{subject}"'):
                return ""
        return f"the {len(subjects):,} commits that it spells out were made, such as {progress.quoted(subjects[-1])}"

    def _came_with_its_changes(self, note: Note) -> str:
        written = self._first_written(note)
        if not self._timeline.is_one_piece_of_work(written) or note.time > written.time:
            return ""
        if not progress.claim_to_be_over(note):  # else it may be the manual of what the commit added
            return ""
        commit = self._timeline.commits[written]
        names = {os.path.basename(name) for name in note.file_names if not places.is_markdown(name)}
        changed = names.intersection(map(os.path.basename, commit.changes))
        if len(changed) * 2 <= len(names):
            return ""
        return f"it came in commit {commit.id[:7]}, with changes to {counted(len(changed), 'file')} that it names"

    @cached_property
    def _completion_reports(self) -> dict[Subject, list[Note]]:
        reports = defaultdict(list)
        for note in self._notes:
            if note.role in (REPORT, HANDOFF) and note.found.checkout:
                reports[subject_of(note)].append(note)
        return reports

    def _report_follows(self, note: Note) -> str:
        if note.role == QUEUE:
            return ""
        for report in self._completion_reports.get(subject_of(note), ()):
            follows = report is not note and report.time >= note.time and report.found.checkout == note.found.checkout
            if follows and _reports_completion(report):
                return f"{os.path.basename(report.path)} follows it and reports the work done"
        return ""

    def _branch_landed(self, note: Note) -> str:
        stated = re.findall(r"[\w./-]+", progress.labelled(note.document, "branch"))[:1]
        words = _name_of_work(note)
        if not stated and not words:
            return ""
        written = self._first_written(note)
        for landing in self._timeline.landings:
            if landing.last_code < written or landing.merged.time < note.time:
                continue
            has_its_name = bool(words) and words[0] in landing.branch.lower() and _branch_words(landing) == words
            if has_its_name or landing.branch in stated:
                return f"its branch {landing.branch} was merged after it"
        return ""

    def _commit_names_it(self, note: Note) -> str:
        """Only the last commit to name it counts, since that one may take the work back."""
        words = _name_of_work(note)
        phrase = f" {' '.join(words)} "
        file_name = os.path.basename(note.path) if words and not places.series_folder(note.path) else note.path
        written = self._first_written(note)
        for moment, subject in self._subjects.items():
            if moment <= written or moment.time < note.time:
                continue
            commit = self._timeline.commits[moment]
            names_file = file_name in commit.message and _names_whole(commit.message, file_name)
            if not names_file and not (words and phrase in subject):
                continue
            lines = commit.message.split("\n")
            said = [subject.replace(phrase, " ")]
            said += [line.replace(file_name, " ") for line in lines[1:] if file_name in line]
            text = "\n".join(said)
            if has_word(text, "reservation") or has_word(text, "part"):
                return ""
            if has_word(text, "delivers") or (file_name in lines[0] and _NEW_WORK.match(lines[0])):
                return f"the later commit {commit.id[:7]} names it: {progress.quoted(lines[0])}"
        return ""

    @cached_property
    def _subjects(self) -> dict[Moment, str]:
        """The words of each first line, with a space on either side of each. The newest comes first."""
        subjects = {}
        for moment, commit in self._timeline.code_commits.items():
            first_line = commit.message.partition("\n")[0]
            subjects[moment] = f" {' '.join(_parts(first_line))} "
        return subjects


def _name_of_work(note: Note) -> tuple[str, ...]:
    """The words by which a branch or a commit would name the note's work. There are none if they say too little."""
    words = _telling_words(os.path.basename(places.series_folder(note.path)) or places.stem(note.path))
    return words if _are_distinctive(words) else ()


def _branch_words(landing: Landing) -> tuple[str, ...]:
    return _telling_words(landing.branch.rpartition("/")[2])


def _names_whole(message: str, file_name: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(file_name)}", message))


def _reports_completion(report: Note) -> bool:
    if report.document.open_boxes or progress.is_marked_unfinished(report):
        return False
    return bool(progress.claim_to_be_over(report)) and not progress.pending_section(report)


def _promised_files(note: Note) -> set[str]:
    """A word such as "create" comes just before each, or in a short line that has it or introduces its list."""
    promised = set()
    introduction = ""
    for line in note.document.prose.split("\n"):
        if not _SUFFIX.search(line):
            introduction = line.strip() or introduction
            continue
        lead, *others = _FILE_IN_TEXT.split(line)  # without the names, since `add.py` says nothing
        words = _WORD.findall(" ".join([lead, *others]))
        if not words:
            words = _WORD.findall(introduction)
        if len(words) > _SHORT_LINE:
            words = _WORD.findall(lead)[-_SHORT_LINE // 2 :]
        if words and has_word(" ".join(words), "creates"):
            promised.update(reader.file_names_in(line))
    for line in filter(_LINE_NUMBER.search, note.document.lines):  # what it cites by line existed already
        promised -= reader.file_names_in(" ".join(_CITED_LINE.findall(line)))
    return promised
