"""A report against an earlier one."""
