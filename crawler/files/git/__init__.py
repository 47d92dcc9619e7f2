"""What git knows of a checkout: its files, its history and where it is published."""
