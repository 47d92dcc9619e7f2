"""Redirects from vanished addresses to their successors, with a module for each kind of server."""
