import asyncio
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

from tests.sites import links


def test_no_imports_go_in_a_circle_not_even_for_types():
    graph = grimp.build_graph("crawler", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()  # raises CycleError, which names the modules


async def test_an_audit_of_a_live_site_loads_nothing_for_files_fixes_or_relaunches(serve):
    site = await serve({"/": links("about", "abuot"), "/about": "About"})
    program = (
        "import sys, atexit; from crawler.cli import main;"
        "atexit.register(lambda: print(*sys.modules, file=open('loaded.txt', 'w')));"
        f"sys.argv = ['crawler', {site.url!r}]; main()"
    )
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", program)
    await process.wait()
    packages = {".".join(name.split(".")[:2]) for name in Path("loaded.txt").read_text().split()}
    assert "crawler.findings" in packages
    assert packages.isdisjoint({"crawler.files", "crawler.fix", "crawler.relaunch"})
