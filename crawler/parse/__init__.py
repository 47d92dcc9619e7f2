"""Bytes in, documents out. Apart from `pool`, this code runs in the parser processes."""
