"""The first phase: from what the user named to a `Site`, which does not change after that.

Each kind of start has a module here, with a class that follows the `Start` protocol.
"""
