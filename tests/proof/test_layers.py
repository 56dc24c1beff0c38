"""The shape of the package: its layers, the boundary around the system, and the boundary around each kind."""

import ast
import dataclasses
import re
import sys

import pytest

from support.tools import ROOT
from sweepkit.kinds import all_kinds

PACKAGE = ROOT / "scripts/sweepkit"
LAYERS = (
    "__main__",
    "cli",
    "hooks review",
    "sweep",
    "kinds",
    "pool",
    "reports",
    "core",
    "host",
    "errors text __init__",
)
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}

SYSTEM_MODULES = {
    *("subprocess", "shutil", "signal", "socket", "socketserver", "http", "fcntl", "tempfile", "glob", "select"),
    *("termios", "tty", "filecmp", "resource", "webbrowser", "multiprocessing", "getpass", "ctypes"),
}
PURE_OS = re.compile(
    r"os\.(fsencode|fsdecode|strerror|path(\.(join|dirname|basename|split|splitext|normpath|isabs|relpath))?)"
)
GIT_CALL = re.compile(r"(.*[._])?(git|attempt)|Git\(.*\)")


def modules():
    """Each module's path in the package, as parts, and the nodes of its syntax tree."""
    for path in sorted(PACKAGE.rglob("*.py")):
        yield path.relative_to(PACKAGE).with_suffix("").parts, list(ast.walk(ast.parse(path.read_text())))


def imported(nodes):
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def dotted(node):
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    if isinstance(node, ast.Call):
        return f"{dotted(node.func)}()"
    return node.id if isinstance(node, ast.Name) else "?"


def system_calls(nodes):
    for name in imported(nodes):
        if name[0] in SYSTEM_MODULES or name == ["pathlib", "Path"] or (name[0] == "os" and name[1:]):
            yield ".".join(name)
    for node in nodes:
        if isinstance(node, ast.Attribute) and dotted(node).startswith("os.") and "(" not in dotted(node):
            if not PURE_OS.fullmatch(dotted(node)):
                yield dotted(node)
        elif isinstance(node, ast.Call) and (dotted(node.func) == "open" or GIT_CALL.fullmatch(dotted(node.func))):
            yield f"{dotted(node.func)}(), line {node.lineno}"


def test_imports_run_down_the_layers():
    upward = []
    for parts, nodes in modules():
        for name in imported(nodes):
            layer = name[1] if name[0] == "sweepkit" and name[1] in DEPTH else parts[0]
            if layer != parts[0] and DEPTH[layer] <= DEPTH[parts[0]]:
                upward.append((parts, name))
    assert upward == []


@pytest.mark.skipif(sys.version_info < (3, 10), reason="it does not list its own modules")
def test_only_the_standard_library_is_imported():
    packages = {name[0] for _, nodes in modules() for name in imported(nodes)}
    assert packages - sys.stdlib_module_names == {"sweepkit"}


def test_only_host_talks_to_the_system():
    calls = [
        f"{'/'.join(parts)}: {call}" for parts, nodes in modules() if parts[0] != "host" for call in system_calls(nodes)
    ]
    assert calls == []


@pytest.mark.parametrize(
    "source",
    ["import subprocess", "from os import unlink", "os.path.isdir(a)", "open(a)", "repo.git('gc')", "Git(a)('gc')"],
)
def test_a_system_call_is_recognised(source):
    assert list(system_calls(list(ast.walk(ast.parse(source)))))


def test_no_code_outside_a_folder_of_kinds_imports_from_it():
    folders = {path.name for path in (PACKAGE / "kinds").iterdir() if path.is_dir()}
    leaks = []
    for parts, nodes in modules():
        for name in imported(nodes):
            if name[:2] == ["sweepkit", "kinds"] and name[2] in folders and parts[:2] != ("kinds", name[2]):
                leaks.append((parts, name))
    assert leaks == []


def test_shared_code_names_no_kind_and_reads_none_of_their_fields():
    """Words such as `branch` also have their everyday meaning, so this looks at comparisons and at `item.data`."""
    names = {kind.name for kind in all_kinds()}
    fields = {field.name for kind in all_kinds() for field in dataclasses.fields(kind.data_type)}
    leaks = []
    for parts, nodes in modules():
        if parts[0] in ("kinds", "host"):
            continue
        for node in nodes:
            if isinstance(node, ast.Compare) and re.search(r"\b(kind|kind\.name|type)$", dotted(node.left)):
                constants = [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]
                leaks += [(parts, node.lineno) for constant in constants if constant in names]
            elif isinstance(node, ast.Attribute) and node.attr in fields and dotted(node.value).endswith(".data"):
                leaks.append((parts, node.lineno))
    assert leaks == []


def test_judges_are_pure():
    """A judge may use the types that host defines, but none of its modules for looking at the system, nor the clock."""
    judges = [(parts, nodes) for parts, nodes in modules() if parts[0] == "kinds" and "judge" in parts[-1]]
    impure = {"time", "environment", "git", "programs", "table"}
    impure |= {"fs", "disk", "capacity", "writing", "copying", "deleting"}
    assert {parts[1] for parts, _ in judges} == {type(kind).__module__.split(".")[2] for kind in all_kinds()}
    assert [(parts, name) for parts, nodes in judges for name in imported(nodes) if impure.intersection(name)] == []
