"""What site generators make of their sources. Their settings are read as data, and never run."""
