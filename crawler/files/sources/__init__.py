"""One reader for each format that people write pages in."""
