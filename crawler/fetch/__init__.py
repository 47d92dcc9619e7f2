"""Fetchers: one attempt at one URL, and one observation of it."""
