"""The link graph: what the crawl writes and the diagnosis reads."""

from crawler.graph.graph import LinkGraph, Mark, Node, Place, Unsearched

__all__ = ["LinkGraph", "Mark", "Node", "Place", "Unsearched"]
