import aiohttp
import pytest

from crawler.web import web_page


@pytest.fixture
async def page_url():
    async with web_page() as url:
        yield url


@pytest.fixture
async def client(page_url):
    async with aiohttp.ClientSession(page_url) as session:
        yield session
