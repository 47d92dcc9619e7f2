"""The layers around a request. Each is a `Transport` that wraps another and does one job.

`Client._stack_for` puts them in their order.
"""
