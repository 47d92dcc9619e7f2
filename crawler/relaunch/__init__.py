"""`--was`: the addresses of the old site, what became of them, and their redirects."""
