"""Bytes in, documents out. Only `pool` runs in the audit's own process."""
