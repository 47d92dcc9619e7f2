"""Faceted URLs: the filters, sort orders, calendars and revisions that a site makes without end."""
