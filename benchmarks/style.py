#!/usr/bin/env python3
"""How densely the source is written: style.py [FILE OR FOLDER]..."""

import ast
import io
import statistics
import sys
import tokenize
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "scripts/sweepkit"
DENSE = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.IfExp, ast.NamedExpr, ast.Lambda)


def main(places):
    files = []
    for place in map(Path, places):
        files += sorted(place.rglob("*.py")) if place.is_dir() else [place]
    module_lengths, function_lengths, densities = [], [], {}
    long_lines = dense = comments = 0
    for file in files:
        source = file.read_text()
        lines, nodes = source.splitlines(), list(ast.walk(ast.parse(source)))
        module_lengths.append(len(lines))
        function_lengths += [node.end_lineno - node.lineno + 1 for node in nodes if isinstance(node, ast.FunctionDef)]
        long_lines += sum(len(line) > 100 for line in lines)
        own_dense = sum(isinstance(node, DENSE) for node in nodes)
        dense += own_dense
        densities[file] = 100 * own_dense / max(len(lines), 1)
        tokens = tokenize.generate_tokens(io.StringIO(source).readline)
        comments += sum(token.type == tokenize.COMMENT for token in tokens)
    total = sum(module_lengths)
    print(f"{len(files)} modules, {total:,} lines")
    print(f"median module: {statistics.median(module_lengths):.0f} lines")
    print(f"median function: {statistics.median(function_lengths):.0f} lines")
    print(f"lines over 100 characters: {long_lines / total:.1%}")
    print(f"comprehensions, ternaries, walruses and lambdas in 100 lines: {100 * dense / total:.1f}")
    print(f"comments in 100 lines: {100 * comments / total:.1f}")
    densest = sorted(densities, key=densities.get, reverse=True)[:8]
    print("densest:", ", ".join(f"{file.parent.name}/{file.name} {densities[file]:.0f}" for file in densest))


if __name__ == "__main__":
    main(sys.argv[1:] or [PACKAGE])
