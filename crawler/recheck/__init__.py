"""Rechecking a saved report: `plan` says what to read again, and `merge` brings it up to date."""
