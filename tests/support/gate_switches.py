"""Puts a switch on every gate. tests/gates.py installs this in a copy of the package, and never in the real one.

A gate is known by what it is when the program runs: a Finding that blocks or asks, a refusal that is raised, or an
obstacle that a reverser reports. SWEEPKIT_GATE names the one to disable, or a file in which to log those that are met.
"""

import ast
import builtins
import os
import sys
from importlib.machinery import SourceFileLoader

PACKAGE = os.path.dirname(os.path.realpath(__file__))
_worded_at = {}  # the id of a text -> the text, and the `return` that worded it


def install():
    builtins._gates = sys.modules[__name__]
    _rewrite_modules_as_they_load()
    _switch_findings()
    _switch_obstacles()


def place_of(file, line):
    return f"{os.path.relpath(os.path.realpath(file), PACKAGE)}:{line}"


def holds(gate):
    chosen = os.environ.get("SWEEPKIT_GATE", "")
    if chosen.startswith("/"):
        test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
        with open(chosen, "a") as log:
            log.write(f"{gate}\t{test}\n")
    return gate != chosen


def refusal_types():
    from sweepkit.core.cleaner import NotOffered
    from sweepkit.pool.refusal import Refusal

    return NotOffered, Refusal


def should_raise(place, error):
    # A step that finds a change after its item was judged raises a plain error, and tells the user so in these words.
    if not isinstance(error, refusal_types()) and "last moment" not in str(error):
        return True
    for argument in error.args:
        _log_wording(argument)
    return holds(place)


def should_return(place, text):
    """A returned text is a gate of its own if it goes on to be a refusal's message, or an obstacle."""
    if not text or not isinstance(text, str):
        return True
    _worded_at[id(text)] = text, place
    return place != os.environ.get("SWEEPKIT_GATE")


def _log_wording(text):
    """Returns whether a `return` is known to have worded it."""
    if id(text) not in _worded_at:
        return False
    holds(_worded_at[id(text)][1])
    return True


def _switch_findings():
    from sweepkit.core.verdicts import SAFE, Finding

    make = Finding.__new__

    def switched(cls, *arguments, **keywords):
        finding, caller = make(cls, *arguments, **keywords), sys._getframe(1)
        place = place_of(caller.f_code.co_filename, caller.f_lineno)
        if finding.verdict == SAFE or place.startswith("..") or holds(f"{place} {finding.code}"):
            return finding
        return finding._replace(verdict=SAFE, code="disabled")

    Finding.__new__ = switched


def _switch_obstacles():
    from sweepkit.core.reverser import Reverser

    make = Reverser.__new__

    def switched(cls, *arguments, **keywords):
        reverser = make(cls, *arguments, **keywords)
        return reverser._replace(obstacle=_SwitchedObstacle(reverser.obstacle))

    Reverser.__new__ = switched


class _SwitchedObstacle:
    def __init__(self, function):
        self._function = function
        self.place = place_of(function.__code__.co_filename, function.__code__.co_firstlineno)

    def __call__(self, record):
        text = self._function(record)
        if not text or _log_wording(text) or holds(self.place):
            return text
        return None


def words_a_text(node):
    """Whether an expression makes a text, and does not just pass one on."""
    if isinstance(node, ast.IfExp):
        return words_a_text(node.body) or words_a_text(node.orelse)
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and node.value != ""
    if isinstance(node, ast.Name):
        return node.id.isupper()
    return isinstance(node, ast.JoinedStr)


class _Switches(ast.NodeTransformer):
    """Makes a `raise` or a `return` ask first. One that is switched off does nothing, and the code goes on."""

    def __init__(self, file):
        self._file = file

    def visit_Raise(self, node):
        if node.exc is None:
            return node
        return self._ask_first(node, "exc", "should_raise")

    def visit_Return(self, node):
        if not words_a_text(node.value):
            return node
        return self._ask_first(node, "value", "should_return")

    def _ask_first(self, node, operand, question):
        place = place_of(self._file, node.lineno)
        assignment, condition = ast.parse(f"_operand = 0\nif _gates.{question}({place!r}, _operand): pass").body
        name = condition.test.args[1]
        for part in (*ast.walk(assignment), *ast.walk(condition)):
            ast.copy_location(part, node)
        assignment.value = getattr(node, operand)
        setattr(node, operand, name)
        condition.body = [node]
        return [assignment, condition]


def _rewrite_modules_as_they_load():
    to_code = SourceFileLoader.source_to_code

    def with_switches(loader, source, path, *arguments, **keywords):
        if os.path.realpath(path).startswith(PACKAGE + "/"):
            source = _Switches(path).visit(ast.parse(source))
        return to_code(loader, source, path, *arguments, **keywords)

    SourceFileLoader.source_to_code = with_switches
