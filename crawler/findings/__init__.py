"""From verdicts to a report: where each link stands, and what it may have meant."""
