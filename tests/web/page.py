"""What a user does on the web page, and the same without a browser."""

from playwright.async_api import expect

expect.set_options(timeout=15_000)


async def enter(tab, address, action):
    await tab.get_by_label("Web address").fill(address)
    await tab.get_by_role("button", name=action).click()


def report_of(tab):
    return tab.frame_locator("iframe")


def rows_of(tab):
    return tab.get_by_label("Audits").get_by_role("listitem")


async def saved(tab, link):
    async with tab.expect_download() as download:
        await tab.get_by_role("link", name=link, exact=True).click()
    file = await download.value
    return file.suggested_filename, (await file.path()).read_text()


async def start(client, url, **options):
    return (await (await client.post("/audits", json={"url": url, **options})).json())["id"]


async def is_kept(client, key):
    """Once the audit has ended."""
    while (answer := await client.get(f"/audits/{key}/since/0")).ok:
        if (await answer.json())["done"]:
            return True
    return False
