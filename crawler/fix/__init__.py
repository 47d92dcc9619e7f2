"""Mending a link: where it is written, what it meant, what proves that, and the edit."""
