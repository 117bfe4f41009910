"""The type stubs of the extension agree with it.

mypy's stubtest cannot see the parameters of pybind11's functions, which only docstrings state.
"""

import ast
import re
from pathlib import Path
from types import ModuleType

import pytest

import usc_native
from usc_native import _core

MODULES = {"__init__": _core} | {
    name: member for name, member in vars(_core).items() if isinstance(member, ModuleType)
}
STUBS = Path(usc_native.__file__).with_name("_core")


def bound_parameters(function):
    """The name of each parameter, and whether it has a default."""
    signature = re.match(r"\w+\((.*)\) -> ", function.__doc__)[1]
    while (flatter := re.sub(r"\[[^][]*\]", "", signature)) != signature:
        signature = flatter
    return [(x.split(":")[0], " = " in x) for x in signature.split(", ") if x not in ("", "*")]


def stub_parameters(node):
    required = len(node.args.args) - len(node.args.defaults)
    return [(each.arg, i >= required) for i, each in enumerate(node.args.args)]


def declarations(scope):
    return {
        node.target.id if isinstance(node, ast.AnnAssign) else node.name: node
        for node in scope.body
        if isinstance(node, ast.AnnAssign | ast.FunctionDef | ast.ClassDef)
    }


def compare(scope, bound):
    declared = declarations(scope)
    members = {x for x, member in vars(bound).items() if not isinstance(member, ModuleType)}
    if hasattr(bound, "__members__"):
        members = set(bound.__members__)
    assert {x for x in members if x[0] != "_"} == {x for x in declared if x[0] != "_"}, bound
    for name, node in declared.items():
        if isinstance(node, ast.ClassDef) and name[0] != "_":
            compare(node, getattr(bound, name))
        elif isinstance(node, ast.FunctionDef) and callable(function := getattr(bound, name)):
            assert stub_parameters(node) == bound_parameters(function), name


@pytest.mark.parametrize("name", MODULES)
def test_names_and_parameters(name):
    compare(ast.parse((STUBS / f"{name}.pyi").read_text()), MODULES[name])


def test_no_stub_is_left_over():
    assert {path.stem for path in STUBS.glob("*.pyi")} == set(MODULES)
