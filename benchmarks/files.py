"""Generated files: a small site for nginx to serve, and a folder of Markdown."""

import random
from pathlib import Path

PAGES = 600
DOCUMENTS, LINKS_A_DOCUMENT = 4000, 20
_FOLDERS, _HEADINGS = 40, 10
_PARAGRAPH = "Trim the *wick* before you light the `lamp`, and keep the glass clean. " * 3


def write_site(root: Path, pages: int = PAGES, dead_links: int = 0) -> Path:
    """The last pages get the dead links, one each."""
    root.mkdir()
    for n in range(pages):
        children = range(10 * n + 1, min(10 * n + 11, pages))
        links = "".join(f'<a href="/{child}.html">A page</a>' for child in children)
        links += f'<a href="/dead-{n}.html">Gone</a>' if n >= pages - dead_links else ""
        text = " ".join(random.Random(n).choices(_PARAGRAPH.split(), k=80))
        page = f"<title>Page {n}</title><h1>{n}</h1><p>{text}</p>{links}"
        (root / f"{n or 'index'}.html").write_text(page)
    return root


def write_markdown(root: Path, documents: int = DOCUMENTS) -> None:
    rng = random.Random(0)

    def path_of(n: int) -> str:
        return f"part-{n % _FOLDERS}/page-{n}.md"

    def link() -> str:
        return f"[more](../{path_of(rng.randrange(documents))}#step-{rng.randrange(_HEADINGS)})"

    for n in range(documents):
        sections = (
            f"## Step {step}\n\n{_PARAGRAPH}"
            + " ".join(link() for _ in range(LINKS_A_DOCUMENT // _HEADINGS))
            for step in range(_HEADINGS)
        )
        file = root / path_of(n)
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"# Page {n}\n\n" + "\n\n".join(sections) + "\n")
