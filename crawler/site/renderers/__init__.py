"""What site generators make of a source."""
