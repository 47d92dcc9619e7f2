"""The library's entry points. The package's own `__init__` names the public ones."""
