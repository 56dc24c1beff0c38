"""list and inspect."""

from __future__ import annotations

from typing import Sequence

from sweepkit.host import bazel
from sweepkit.host.paths import current_directory, home, is_within, short_path
from sweepkit.pool import location
from sweepkit.pool.call import Call, verb
from sweepkit.pool.printing import escaped, heading, table
from sweepkit.pool.clone import OTHER, STRANDED
from sweepkit.pool.listing import Row, coarse, describe_pool, describe_sessions, describe_slot, shown_branch, tenure
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.registry import Registry
from sweepkit.pool.slot import FREE, LEASED
from sweepkit.text import counted, shell_command


@verb
def run_list(call: Call) -> int:
    args, agent, clone = call.args, call.agent, None
    try:
        clone = call.clone()
    except Refusal as refusal:
        if not args.all or refusal.code == "registry_too_new":
            raise
    own = [clone.registry] if clone and (clone.registry.slots or not args.all) else []
    folders = location.all_pools() if args.all else ()
    others = [Registry(folder).read() for folder in folders if not clone or folder != clone.registry.folder]
    registries = sorted((*own, *others), key=lambda registry: registry.name)
    pools = [describe_pool(each, clone if each in own else None, call.liveness) for each in registries]
    sessions = describe_sessions(registries, agent)
    root = bazel.roots_for(clone.repo.root if clone else current_directory())[0]
    slots = [row for pool in pools for row in pool["slots"]]
    lines = [line for pool in pools for line in _pool_lines(pool, args.verbose)] or ["There is no pool.", ""]
    lines += [line for session in sessions if args.verbose for line in _session_lines(session)]
    lines += _remarks(slots)
    if others:
        lines.append("Pools of other clones are shown from their records, unchecked by git: a lease may have ended.")
    if args.all and root not in bazel.default_roots():
        lines.append(escaped(f"This workspace builds under {short_path(root)}, which is not Bazel's default root."))
    if not args.verbose:
        lines.append(f"For more: {call.invocation.command('pool', 'list', *['--all'] * args.all, '--verbose')}")
    lines.append(f"For what the columns mean: {call.invocation.command('pool', 'list', '--help')}")
    free = sum(row["state"] == FREE for row in slots)
    summary = {"pools": len(pools), "slots": len(slots), "taken": len(slots) - free, "free": free}
    return call.answer({"output_user_root": root, "pools": pools, "sessions": sessions}, lines, summary)


@verb
def run_inspect(call: Call) -> int:
    clone = call.clone(call.args.target)
    row = describe_slot(clone.registry, call.slot(clone), clone, call.liveness)
    lines = [*_tables([row]), *_slot_lines(row), *_remarks([row])]
    return call.answer(row, lines, {name: row[name] for name in ("slot", "state", "warmth")})


def _pool_lines(pool: Row, verbose: bool) -> list[str]:
    slots = pool["slots"]
    free = [row for row in slots if row["state"] == FREE]
    foreign = sum(OTHER in row["notes"] or STRANDED in row["notes"] for row in free)
    count = f"{counted(len(slots), 'slot')}: {len(slots) - len(free)} taken, {len(free) - foreign} free"
    lines = [heading(f"{short_path(pool['folder'])}/{location.SLOT_PREFIX}<slot>")]
    lines += [count + (f", {foreign} free but not this clone's" if foreign else ""), ""]
    lines += [escaped(f"Note: {notice}") for notice in pool["notices"]]
    return [*lines, *_tables(slots), *(line for row in slots if verbose for line in _slot_lines(row))]


def _tables(slots: Sequence[Row]) -> list[str]:
    taken = [_taken_cells(row) for row in slots if row["state"] != FREE]
    free = [_free_cells(row) for row in slots if row["state"] == FREE]
    tables = (("taken", table(taken, always=["agent"])), ("free", table(free)))
    return [line for title, lines in tables if lines for line in (heading(title), *lines, "")]


def _taken_cells(row: Row) -> Row:
    agent = row["agent"]
    return {
        "slot": row["slot"],
        "state": "in use" if row["state"] == LEASED else "setup",
        "warmth": row["warmth"],
        "age": coarse(row["age_ms"]),
        "leases": str(row["lease_count"]),
        "branch": shown_branch(row),
        "agent": agent.get("kind", ""),
        "session": agent.get("harness_id") or agent.get("id", ""),
        "notes": ", ".join(row["notes"]),
    }


def _free_cells(row: Row) -> Row:
    return {
        "slot": row["slot"],
        "warmth": row["warmth"],
        "last used": coarse(row["idle_ms"]),
        "age": coarse(row["age_ms"]),
        "leases": str(row["lease_count"]),
        "last branch": row["last_branch"],
        "notes": ", ".join(row["notes"]),
    }


def _slot_lines(row: Row) -> list[str]:
    history, absence = row["history"], " (reclaimed)" if row["had_base"] else " (not created yet)"
    shown = f", the last {len(history)} shown" if len(history) < row["lease_count"] and history else ""
    facts = {
        **({"last branch": row["last_branch"]} if row["state"] == FREE else {"branch": shown_branch(row)}),
        "path": short_path(row["path"]),
        "output base": short_path(row["output_base"]) + ("" if row["output_base_present"] else absence),
        "server": row["server_pid"] and f"pid {row['server_pid']}",
        "caches": ", ".join(row["caches"]),
        "leases": f"{row['lease_count']}, slot created {coarse(row['age_ms'])} ago{shown}",
    }
    holders = [_holder_cells(lease) for lease in reversed(history)]
    return [heading(row["slot"]), *_facts(facts), *table(holders, indent="    "), ""]


def _holder_cells(lease: Row) -> Row:
    agent, held = lease["agent"], tenure(lease["leased_ms"], lease["released_ms"])
    return {
        "branch": lease["name"],
        "held": held["held"],
        "status": held["status"],
        "agent": agent.get("kind", "-"),
        "session": agent.get("harness_id") or agent.get("id") or "-",
        "project": short_path(agent["project"]) if agent.get("project") else "",
    }


def _session_lines(session: Row) -> list[str]:
    facts = {
        "agent": session["kind"],
        "project": short_path(session["project"]) or "-",
        "resume": session["resume"] or "-",
    }
    leases = [
        {name: lease[name] for name in ("repo", "slot", "branch", "held", "status")} for lease in session["leases"]
    ]
    return [heading(f"session {session['id']}"), *_facts(facts), "  leases:", *table(leases, indent="    "), ""]


def _facts(facts: Row) -> list[str]:
    return [escaped(f"  {name + ':':<13}{value}") for name, value in facts.items() if value]


def _remarks(slots: Sequence[Row]) -> list[str]:
    lines = []
    for row in slots:
        if row["session_state"] == "resumable":
            lines.append(f"the process that took {row['name']} is no longer running; resume its session:")
            lines.append(f"  {_change_folder(row['session_project'] or row['agent']['cwd'])}{row['resume']}")
        if row["reservation_abandoned"]:
            lines.append(f"the add that claimed {row['slot']} has stopped; the next add from its clone reclaims it")
    return [*map(escaped, lines), ""] if lines else []


def _change_folder(folder: str) -> str:
    """A session is found only from its own project."""
    if folder != home() != "/" and is_within(folder, home()):
        return f"cd ~/{shell_command(folder[len(home()) + 1 :])} && "
    return f"{shell_command('cd', folder)} && " if folder else ""
