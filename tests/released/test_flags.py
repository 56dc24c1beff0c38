"""Commands, verbs, flags and choices have only been added to."""

import re

from released.versions import run

_FLAG = re.compile(r"(?m)^  (?:-\w, )?(--[\w-]+)(?: (\S+))?")
_POSITIONAL_CHOICES = re.compile(r"(?m)^  \{(.*?)\}")
_VERB = re.compile(r"(?m)^    ([a-z][\w-]*)")
_COMMAND = re.compile(r"(?m)^ {2,4}([a-z]\w*)")


def help_of(*program):
    ran = run(*program, "--help")
    assert ran.code == 0, ran.err
    return ran.out


def promises(text):
    found = {f"verb {verb}" for verb in _VERB.findall(text)}
    for choices in _POSITIONAL_CHOICES.findall(text):
        found.update(f"verb {verb}" for verb in choices.split(","))
    for flag, value in _FLAG.findall(text):
        found.add(f"{flag} with a value" if value else flag)
        if value.startswith("{"):
            found.update(f"{flag} {choice}" for choice in value.strip("{}").split(","))
    return found


def test_every_script_and_pool_verb_keeps_its_flags(release, current):
    commands = [[script.stem] for script in sorted(release.scripts.glob("*.py"))]
    verbs = _VERB.findall(help_of(*release.script("pool")))
    assert "output-bases" in verbs
    commands += [["pool", verb] for verb in verbs]
    lost = []
    for command, *verb in commands:
        old = promises(help_of(*release.script(command), *verb))
        new = promises(help_of(*current.script(command), *verb))
        assert len(old) > 1
        lost += [" ".join([command, *verb, promise]) for promise in sorted(old - new)]
    assert lost == []


def test_the_entry_point_keeps_its_commands(release, current):
    commands = _COMMAND.findall(help_of(*release.entry_point()))
    assert "build_page" in commands
    assert set(commands) <= set(_COMMAND.findall(help_of(*current.entry_point())))
    for command in commands:
        assert f"usage: sweepkit {command}" in help_of(*current.entry_point(), command)


def test_the_entry_point_keeps_its_exit_statuses(release, current):
    for version in (release, current):
        program = version.entry_point()
        assert run(*program, "--version").out.startswith("sweepkit ")
        assert run(*program, "help").code == 0
        assert run(*program).code == 2
        assert run(*program, "nonsense").code == 2
        assert run(*program, "apply", "--plan", "plan.json", "--app").code == 2
