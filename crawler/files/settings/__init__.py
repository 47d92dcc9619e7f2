"""The settings of generators and hosts, read as data in whatever language they are written."""
