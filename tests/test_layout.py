"""The shape of the code that import-linter cannot check."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("wherefix", "coordinator", "domain_workers", "partitions", "io_bounded")


def test_no_module_imports_itself_through_others():
    # The contract compares siblings only, and so misses a circle through a package's own `__init__`.
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    imports["wherefix"] = set()  # it imports each public name on first use
    assert set(TopologicalSorter(imports).static_order()) == graph.modules


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_has_at_most_eight_modules_at_its_top(package):
    assert 0 < len(list((ROOT / package).glob("*.py"))) <= 8


def test_each_function_of_the_pipeline_fits_on_a_screen():
    module = ast.parse((ROOT / "coordinator/pipeline.py").read_text())
    assert max(node.end_lineno - node.lineno for node in module.body) < 60
