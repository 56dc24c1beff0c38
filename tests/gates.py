"""Do the tests guard the gates? Disable each in turn, in a copy of the tree, and expect a test to fail: `make gates`.

One run of the suite notes which tests reach which gate. Then each gate is disabled for those tests alone.
support/gate_switches.py says what a gate is.

    gates.py [--only TEXT] [PYTEST ARGUMENT]...      TEXT is part of a gate's place, such as core/trash.py
"""

import argparse
import ast
import importlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The tests on a caseless disk run inside another test, so they cannot be named one by one.
LEFT_OUT = ["bundle", "proof", "review", "worktrees/test_caseless_disk.py"]
SUITE = [f"--ignore=tests/{path}" for path in LEFT_OUT]
FIRST_TESTS = 5


def copy_with_switches(copy):
    """Returns the copy's package."""
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    shutil.copytree(ROOT / ".claude-plugin", copy / ".claude-plugin")
    package = copy / "scripts/sweepkit"
    shutil.copy(ROOT / "tests/support/gate_switches.py", package / "_gates.py")
    with open(package / "__init__.py", "a") as file:
        file.write("\nfrom sweepkit import _gates\n\n_gates.install()\n")
    return package


def expected_places(package):
    """Where the code can make a gate, so that one which no test reaches is noticed too."""
    sys.path.insert(0, str(package.parent))
    from sweepkit import _gates
    from sweepkit.core.undo import reversers_of
    from sweepkit.kinds import all_kinds

    obstacles = {reverser.obstacle.place for reverser in reversers_of(all_kinds()).values()}
    places = set()
    for file in package.rglob("[!_]*.py"):
        module = importlib.import_module(".".join(file.relative_to(package.parent).with_suffix("").parts))
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.FunctionDef) and _gates.place_of(file, node.lineno) in obstacles:
                for inner in ast.walk(node):
                    if isinstance(inner, ast.Return) and _gates.words_a_text(inner.value):
                        places.add(_gates.place_of(file, inner.lineno))
            elif makes_a_finding(node, module) or raises_one_of(_gates.refusal_types(), node, module):
                places.add(_gates.place_of(file, node.lineno))
    return places


def meaning(node, module):
    """The object that a name stands for in the module, however it was imported. None for any other expression."""
    if isinstance(node, ast.Name):
        return getattr(module, node.id, None)
    if isinstance(node, ast.Attribute):
        return getattr(meaning(node.value, module), node.attr, None)
    return None


def makes_a_finding(node, module):
    from sweepkit.core.verdicts import SAFE, Finding

    if not isinstance(node, ast.Call) or meaning(node.func, module) is not Finding:
        return False
    return not node.args or meaning(node.args[0], module) != SAFE


def raises_one_of(types, node, module):
    if not isinstance(node, ast.Raise) or not isinstance(node.exc, ast.Call):
        return False
    raised = meaning(node.exc.func, module)
    return isinstance(raised, type) and issubclass(raised, types)


def pytest(copy, gate, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(command, cwd=copy, env={**os.environ, "SWEEPKIT_GATE": gate}, capture_output=True, text=True)


def tests_by_gate(copy, suite):
    """The tests that reach each gate. Those that reach many gates come first, as the likeliest to notice."""
    log = copy.parent / "reached"
    log.touch()
    first_run = pytest(copy, str(log), "-n", "auto", "-m", "not (exhaustive or bazel)", *suite)
    broken = set(re.findall(r"(?m)^(?:FAILED|ERROR) (.*?)(?: - .*)?$", first_run.stdout))
    for test in sorted(broken):
        print(f"left out, since it fails anyway: {test}", flush=True)
    reaching, gates_reached = defaultdict(list), Counter()
    for line in set(log.read_text().splitlines()):
        gate, _, test = line.partition("\t")
        if test and test not in broken:
            reaching[gate].append(test)
            gates_reached[test] += 1
    for tests in reaching.values():
        tests.sort(key=lambda test: ("[ps" in test, -gates_reached[test], test))  # the ps back end is slow
    return reaching


def is_guarded(copy, reaching, gate):
    for tests in (reaching[gate][:FIRST_TESTS], reaching[gate][FIRST_TESTS:]):
        if not tests:
            continue
        ran = pytest(copy, gate, "-x", *tests)
        if ran.returncode == 1:
            return True
        if ran.returncode:
            print(f"pytest could not run the tests of {gate}: {ran.stderr.strip()}", flush=True)
    return False


def main():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--only", default="")
    options, suite = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy").resolve()
        places = expected_places(copy_with_switches(copy))
        reaching = tests_by_gate(copy, suite or SUITE)
        gates = sorted(gate for gate in reaching if options.only in gate)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            answers = list(threads.map(partial(is_guarded, copy, reaching), gates))
    reached = {gate.partition(" ")[0] for gate in reaching}
    unreached = sorted(place for place in places - reached if options.only in place)
    for place in unreached:
        print(f"no test reaches {place}")
    for gate, guarded in zip(gates, answers):
        if not guarded:
            print(f"no test fails without {gate}")
    total = len(gates) + len(unreached)
    print(f"{sum(answers)} of {total} gates are guarded")
    return sum(answers) < total


if __name__ == "__main__":
    sys.exit(main())
