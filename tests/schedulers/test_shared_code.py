"""Shared code asks for a scheduler's traits, and never for its name."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import lab
from lab.schedulers.registry import NAMES

PACKAGE = Path(lab.__file__).parent


def is_a_name(node):
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return any(map(is_a_name, node.elts))
    return isinstance(node, ast.Constant) and node.value in NAMES


def chooses_by_name(node):
    if isinstance(node, ast.Compare):
        return any(map(is_a_name, [node.left, *node.comparators]))
    if isinstance(node, ast.MatchValue):
        return is_a_name(node.value)
    if isinstance(node, ast.Call):
        return getattr(node.func, "attr", None) == "startswith" and any(map(is_a_name, node.args))
    if isinstance(node, ast.Dict):  # one key alone is not enough: results also have a key `recorded`
        return sum(map(is_a_name, node.keys)) > 1
    return isinstance(node, ast.Tuple | ast.List | ast.Set) and is_a_name(node)


def lines_that_choose(source):
    return sorted({node.lineno for node in ast.walk(ast.parse(source)) if chooses_by_name(node)})


@pytest.mark.parametrize(
    "source",
    [
        'p.scheduler == "kueue"',
        'x in ("edl", "y")',
        'x.startswith("volcano")',
        '{"edl": 1, "strict": 2}',
        'T = ["edl"]',
    ],
)
def test_a_choice_by_name_is_found(source):
    assert lines_that_choose(source) == [1]


@pytest.mark.parametrize("folder", ["replay", "diagnosis", "report", "commands", "cli"])
def test_shared_code_does_not_choose_by_a_schedulers_name(folder):
    found = {str(path): lines_that_choose(path.read_text()) for path in (PACKAGE / folder).rglob("*.py")}
    assert found
    assert {path: lines for path, lines in found.items() if lines} == {}


def test_reading_a_policy_imports_no_schedulers_kernel():
    program = "import sys, lab.schedulers.policies; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=PACKAGE.parent, capture_output=True, text=True, check=True
    )
    imported = set(done.stdout.split())
    assert {f"lab.schedulers.{name}.settings" for name in NAMES} <= imported
    assert imported.isdisjoint(f"lab.schedulers.{name}.kernel" for name in NAMES)
