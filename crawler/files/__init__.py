"""Auditing files: built folders, static hosts, git, source formats and their generators.

A folder is mounted under a URL, so the core crawls it as it does any site. This package is loaded
only if the user names a file or folder.
"""
