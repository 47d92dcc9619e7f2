"""Each static host's file of redirects, read into the rules that a `Folder` obeys."""
