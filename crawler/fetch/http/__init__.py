"""Requests over the network. Only this package and the servers import aiohttp."""
