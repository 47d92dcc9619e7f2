"""Links to other sites, whose first answer may not be the truth."""
