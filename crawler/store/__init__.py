"""What an audit keeps in SQLite instead of memory."""
