"""The reader of each source format. It is imported on first use, since a project needs few."""

from crawler.files.sources.dialects import Dialect
from crawler.files.sources.source import SourceText
from crawler.parse.decode import decode
from crawler.parse.document import Body
from crawler.rules.media import Media


def read(body: Body, dialect: Dialect) -> SourceText:
    text = decode(body)[1]
    if "\0" in text[:8000]:  # as git tells a binary file
        raise OSError(0, "it is not text")
    return reader_of(body.media)(text, dialect)


def reader_of(media: Media) -> type[SourceText]:
    match media:
        case Media.RESTRUCTUREDTEXT:
            from crawler.files.sources.restructuredtext import RestructuredText

            return RestructuredText
        case Media.ASCIIDOC:
            from crawler.files.sources.asciidoc import AsciiDoc

            return AsciiDoc
        case Media.NOTEBOOK:
            from crawler.files.sources.notebook import Notebook

            return Notebook
        case Media.HTML:
            from crawler.files.sources.template import Template

            return Template
    from crawler.files.sources.markdown import reader

    return {Media.MDX: reader.Mdx, Media.QUARTO: reader.QuartoMarkdown}.get(media, reader.Markdown)
