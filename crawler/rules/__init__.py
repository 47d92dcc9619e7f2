"""What is particular to link checking, as functions and small objects that do no I/O."""
