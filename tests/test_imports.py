"""The rule on imports that import-linter's layers do not cover."""

from graphlib import TopologicalSorter

import grimp


def test_no_two_modules_import_each_other_even_through_others():
    graph = grimp.build_graph("pytest_arthoi", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # It raises at a cycle, and names it.
    assert order.index("pytest_arthoi.errors") < order.index("pytest_arthoi.metric")
