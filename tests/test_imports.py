from graphlib import TopologicalSorter

import grimp


def test_no_imports_go_in_a_circle_not_even_for_types():
    graph = grimp.build_graph("crawler", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()  # raises CycleError, which names the modules
