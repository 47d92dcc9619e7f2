"""The crawler itself: a pool of workers, a queue and a seen-set.

Read `loop.py` first, then `frontier.py` and `state.py`. Nothing here opens a socket or knows what
a folder is. The loop is handed something that can answer a job, and that is all it needs.
"""
