"""How many requests a host gets at once, and how often. `throttle.py` decides; the rest advise."""
