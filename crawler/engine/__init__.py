"""The crawl: who asks for what and when, and what the answers add up to."""
