"""The rows of a listing as lines of text. Every line that is returned has been escaped."""

from __future__ import annotations

from typing import Mapping, Sequence

from sweepkit.host.paths import home, is_within, short_path
from sweepkit.pool.clone import OTHER, STRANDED
from sweepkit.pool.listing import RESUMABLE, lease_status, time_held
from sweepkit.pool.location import SLOT_PREFIX
from sweepkit.pool.printing import Cells, coarse, escaped, heading, notes, table
from sweepkit.pool.rows import LeaseRow, PoolRow, SessionLease, SessionRow, SlotRow
from sweepkit.pool.slot import FREE, LEASED
from sweepkit.text import counted, shell_command

_NESTED = "    "


def pool_lines(pool: PoolRow, verbose: bool) -> list[str]:
    lines = [heading(f"{short_path(pool.folder)}/{SLOT_PREFIX}<slot>"), _counts(pool.slots), ""]
    lines += notes(pool.notices)
    lines += slot_tables(pool.slots)
    if verbose:
        for row in pool.slots:
            lines += slot_lines(row)
    return lines


def _counts(slots: Sequence[SlotRow]) -> str:
    taken = free = of_others = 0
    for row in slots:
        if row.state != FREE:
            taken += 1
        elif OTHER in row.notes or STRANDED in row.notes:
            of_others += 1
        else:
            free += 1
    text = f"{counted(len(slots), 'slot')}: {taken} taken, {free} free"
    if of_others:
        text += f", {of_others} free but not this clone's"
    return text


def slot_tables(slots: Sequence[SlotRow]) -> list[str]:
    taken = [_taken_cells(row) for row in slots if row.state != FREE]
    free = [_free_cells(row) for row in slots if row.state == FREE]
    lines = []
    if taken:
        lines += [heading("taken"), *table(taken, always=["agent"]), ""]
    if free:
        lines += [heading("free"), *table(free), ""]
    return lines


def _taken_cells(row: SlotRow) -> Cells:
    kind = session = ""
    if row.agent:
        kind = row.agent.kind
        session = row.agent.harness_id or row.agent.id
    return {
        "slot": row.slot,
        "state": "in use" if row.state == LEASED else "setup",
        "warmth": row.warmth,
        "age": coarse(row.age_ms),
        "leases": str(row.lease_count),
        "branch": row.shown_branch,
        "agent": kind,
        "session": session,
        "notes": ", ".join(row.notes),
    }


def _free_cells(row: SlotRow) -> Cells:
    return {
        "slot": row.slot,
        "warmth": row.warmth,
        "last used": coarse(row.idle_ms),
        "age": coarse(row.age_ms),
        "leases": str(row.lease_count),
        "last branch": row.last_branch,
        "notes": ", ".join(row.notes),
    }


def slot_lines(row: SlotRow) -> list[str]:
    """One slot in detail, with its history."""
    details = {}
    if row.state == FREE:
        details["last branch"] = row.last_branch
    else:
        details["branch"] = row.shown_branch
    details["path"] = short_path(row.path)
    details["output base"] = _output_base(row)
    if row.server_pid:
        details["server"] = f"pid {row.server_pid}"
    details["caches"] = ", ".join(row.caches)
    details["leases"] = f"{row.lease_count}, slot created {coarse(row.age_ms)} ago"
    if 0 < len(row.history) < row.lease_count:
        details["leases"] += f", the last {len(row.history)} shown"
    history = list(map(_history_cells, reversed(row.history)))
    return [heading(row.slot), *_labelled(details), *table(history, indent=_NESTED), ""]


def _output_base(row: SlotRow) -> str:
    path = short_path(row.output_base)
    if row.output_base_present:
        return path
    if row.had_base:
        return f"{path} (reclaimed)"
    return f"{path} (not created yet)"


def _history_cells(lease: LeaseRow) -> Cells:
    cells = {
        "branch": lease.name,
        "held": coarse(time_held(lease)),
        "status": lease_status(lease),
        "agent": "-",
        "session": "-",
        "project": "",
    }
    if lease.agent:
        cells["agent"] = lease.agent.kind
        cells["session"] = lease.agent.harness_id or lease.agent.id or "-"
        if lease.agent.project:
            cells["project"] = short_path(lease.agent.project)
    return cells


def session_lines(session: SessionRow) -> list[str]:
    details = {
        "agent": session.kind,
        "project": short_path(session.project) or "-",
        "resume": session.resume or "-",
    }
    leases = table(list(map(_session_cells, session.leases)), indent=_NESTED)
    return [heading(f"session {session.id}"), *_labelled(details), "  leases:", *leases, ""]


def _session_cells(lease: SessionLease) -> Cells:
    return {
        "repo": lease.repo,
        "slot": lease.slot,
        "branch": lease.branch,
        "held": lease.held,
        "status": lease.status,
    }


def _labelled(details: Mapping[str, str]) -> list[str]:
    """A detail that is empty is left out."""
    return [escaped(f"  {label + ':':<13}{value}") for label, value in details.items() if value]


def remarks(slots: Sequence[SlotRow]) -> list[str]:
    """What the user can do about slots whose process has stopped."""
    lines = []
    for row in slots:
        if row.agent and row.session_state == RESUMABLE:
            stopped = f"the process that took {row.name} is no longer running"
            lines.append(f"{stopped}; resume its session:")
            lines.append(f"  {_change_folder(row.session_project or row.agent.cwd)}{row.resume}")
        if row.reservation_abandoned:
            stopped = f"the add that claimed {row.slot} has stopped"
            lines.append(f"{stopped}; the next add from its clone reclaims it")
    if not lines:
        return []
    return [*map(escaped, lines), ""]


def _change_folder(folder: str) -> str:
    """The start of a command line. A session is found only from its own project."""
    if not folder:
        return ""
    if home() not in ("/", folder) and is_within(folder, home()):
        below_home = folder[len(home()) + 1 :]
        return f"cd ~/{shell_command(below_home)} && "
    return f"{shell_command('cd', folder)} && "
