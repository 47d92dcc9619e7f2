"""Markdown: one CommonMark parser, and the rules that each dialect applies before it."""
