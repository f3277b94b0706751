"""The native module is as its stub says, and the Python kernels' worked examples are right."""

import ast
import doctest
import inspect
import sys
from importlib import import_module, resources

import pytest

from bpelab import BpeError, kernels
from bpelab.kernels import protocols


def parameters(function):
    """The number of positional-only parameters and the names of the others, without `self`."""
    positional = [each for each in function.args.posonlyargs if each.arg != "self"]
    return len(positional), [each.arg for each in function.args.args if each.arg != "self"]


def declared(node):
    if isinstance(node, ast.FunctionDef):
        return "property" if node.decorator_list else parameters(node)
    members = [each for each in node.body if isinstance(each, ast.ClassDef | ast.FunctionDef)]
    return {member.name: declared(member) for member in members}


def built(value):
    if isinstance(value, property):
        return "property"
    if inspect.ismodule(value) or inspect.isclass(value):
        names = [name for name in vars(value) if name == "__init__" or not name.startswith("_")]
        return {name: built(getattr(value, name)) for name in names}
    # nanobind's docstring is the function's signature.
    return parameters(ast.parse(f"def {value.__doc__}: ...").body[0])


def test_the_stub_has_the_names_and_parameters_of_the_built_module(native):
    stub = resources.files(kernels).joinpath("_native.pyi").read_text()
    assert declared(ast.parse(stub)) == built(kernels.active())


def test_every_member_of_the_contract_is_documented():
    classes = (
        protocols.Counter,
        protocols.DocumentCounter,
        protocols.Learner,
        protocols.Segmenter,
        protocols.IdEncoder,
        protocols.Kernels,
    )
    members = [
        (name, member)
        for protocol in classes
        for name, member in vars(protocol).items()
        if not name.startswith("_")
    ]
    assert members
    assert [name for name, member in members if not member.__doc__] == []


@pytest.mark.parametrize(
    "name",
    [
        "python",
        "python.learn",
        "python.encode",
        "python.segment",
        "python.ids",
        "python.id_encoder",
        "python.recover",
    ],
)
def test_the_worked_examples_are_right(name):
    results = doctest.testmod(import_module(f"bpelab.kernels.{name}"))
    assert results.attempted > 0
    assert results.failed == 0


def test_without_the_native_module_python_is_used_unless_native_is_asked_for(monkeypatch):
    monkeypatch.setitem(sys.modules, "bpelab.kernels._native", None)
    monkeypatch.setattr(kernels, "_load_native", kernels._load_native.__wrapped__)  # not cached
    monkeypatch.delenv("BPELAB_KERNELS", raising=False)
    assert kernels.active_name() == "python"
    assert kernels.active().__name__ == "bpelab.kernels.python"
    monkeypatch.setenv("BPELAB_KERNELS", "native")
    with pytest.raises(BpeError, match="the native kernels are not built here"):
        kernels.active()
