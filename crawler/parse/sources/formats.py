"""The reader of each source format. It is imported on first use, since a project needs few."""

from crawler.parse.decode import decode
from crawler.parse.document import Body
from crawler.parse.sources.source import Source
from crawler.rules.dialects import Dialect
from crawler.rules.media import Media


def read(body: Body, dialect: Dialect) -> Source:
    text = decode(body)[1]
    if "\0" in text[:8000]:  # as git tells a binary file
        raise OSError(0, "it is not text")
    return reader_of(body.media)(text, dialect)


def reader_of(media: Media) -> type[Source]:
    match media:
        case Media.RESTRUCTUREDTEXT:
            from crawler.parse.sources.restructuredtext import RestructuredText

            return RestructuredText
        case Media.ASCIIDOC:
            from crawler.parse.sources.asciidoc import AsciiDoc

            return AsciiDoc
        case Media.NOTEBOOK:
            from crawler.parse.sources.notebook import Notebook

            return Notebook
        case Media.HTML:
            from crawler.parse.sources.template import Template

            return Template
    from crawler.parse.sources.markdown import reader

    return {Media.MDX: reader.Mdx, Media.QUARTO: reader.Quarto}.get(media, reader.Markdown)
