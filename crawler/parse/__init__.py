"""Bytes in, documents out. Apart from `pool`, this code runs in the parser processes.

Each media type has a module, named in `rules.media`, with two functions:

    scan(body, reading) -> Document                     quick: its distinct links and its anchors
    locate(body, reading, wanted) -> list[Occurrence]   slow: where each link stands
"""
