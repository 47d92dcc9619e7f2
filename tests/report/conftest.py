import pytest

from crawler import write_report


@pytest.fixture
def read(tab, tmp_path):
    async def read(report):
        write_report(report, "r.html")
        await tab.goto((tmp_path / "r.html").as_uri())
        return tab.get_by_role("status")

    return read
