"""Do the tests guard the gates? Disable each in turn, in a copy of the tree, and expect a test to fail: `make gates`.

A gate is a finding that blocks or asks, a refusal, or a reason that apply or undo gives for stopping. One run of the
suite notes which tests reach which gate. Then each gate is disabled for those tests alone.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_TESTS = 5
RUNTIME = """
import os

def holds(gate):
    chosen = os.environ.get("SWEEPKIT_GATE", "")
    if chosen.startswith("/"):
        with open(chosen, "a") as log:
            log.write(f"{gate}\\t{os.environ.get('PYTEST_CURRENT_TEST', '').rpartition(' ')[0]}\\n")
    return gate != chosen

def finding(place, made):
    return made if holds(f"{place} {made.code}") else made._replace(verdict="safe", code="disabled")
"""


class Switches(ast.NodeTransformer):
    def __init__(self, name):
        self.name, self.function, self.places = name, "", set()

    def place(self, node):
        self.places.add(f"{self.name}:{node.lineno}")
        return f"{self.name}:{node.lineno}"

    def visit_FunctionDef(self, node):
        self.function = node.name
        return self.generic_visit(node)

    def visit_Call(self, node):
        if not re.match(r"Finding\((BLOCKED|ASK|UNKNOWN),", ast.unparse(node)):
            return self.generic_visit(node)
        return ast.parse(f"_gates.finding({self.place(node)!r}, {ast.unparse(node)})").body[0].value

    def visit_Return(self, node):
        source, gives_reasons = ast.unparse(node), re.search("obstacle|_difference|_fold_refusal", self.function)
        is_gate = source.startswith("return blocked(") or (gives_reasons and re.match(r"return f['\"]", source))
        return self.switched(node) if is_gate else self.generic_visit(node)

    def visit_Raise(self, node):
        source = ast.unparse(node)
        return self.switched(node) if source.startswith("raise Refusal(") or "last moment" in source else node

    def switched(self, node):
        return ast.parse(f"if _gates.holds({self.place(node)!r}):\n    {ast.unparse(node)}").body[0]


def instrument(copy):
    """Returns the places of the gates."""
    package, places = copy / "scripts/sweepkit", set()
    for path in package.rglob("*.py"):
        switches = Switches(str(path.relative_to(package)))
        source = ast.unparse(switches.visit(ast.parse(path.read_text())))
        if switches.places:
            path.write_text(
                source.replace("import annotations\n", "import annotations\nfrom sweepkit import _gates\n", 1)
            )
            places |= switches.places
    (package / "_gates.py").write_text(RUNTIME)
    return places


def pytest(copy, gate, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(command, cwd=copy, env={**os.environ, "SWEEPKIT_GATE": gate}, capture_output=True, text=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        copy, log = Path(folder, "copy"), Path(folder, "reached")
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        places = instrument(copy)
        suite = sys.argv[1:] or ["--ignore=tests/bundle", "--ignore=tests/proof", "--ignore=tests/review"]
        first = pytest(copy, str(log), "-n", "auto", "-m", "not (exhaustive or bazel)", *suite)
        broken = set(re.findall(r"(?m)^(?:FAILED|ERROR) (.*?)(?: - .*)?$", first.stdout))
        print(*(f"left out, since it fails anyway: {test}\n" for test in broken), sep="", end="", flush=True)
        reaching = defaultdict(set)
        for gate, _, test in (line.partition("\t") for line in log.read_text().splitlines()):
            reaching[gate].update({test} - broken)
        share = {
            test: sum(test in tests for tests in reaching.values()) for tests in reaching.values() for test in tests
        }

        def is_guarded(gate):
            tests = sorted(reaching[gate], key=lambda test: ("[ps" in test, -share[test], test))
            return any(
                pytest(copy, gate, "-x", *part).returncode for part in (tests[:MOST_TESTS], tests[MOST_TESTS:]) if part
            )

        with ThreadPoolExecutor(os.cpu_count()) as threads:
            unguarded = [gate for gate, guarded in zip(reaching, threads.map(is_guarded, reaching)) if not guarded]
    unreached = places - {gate.partition(" ")[0] for gate in reaching}
    for label, gates in (("no test reaches", unreached), ("no test fails without", unguarded)):
        print(*(f"{label} {gate}\n" for gate in sorted(gates)), sep="", end="")
    print(f"{len(reaching) - len(unguarded)} of {len(reaching) + len(unreached)} gates are guarded")
    return bool(unreached or unguarded)


if __name__ == "__main__":
    sys.exit(main())
