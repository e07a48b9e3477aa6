"""Sources as vectors, and the arithmetic on groups of them that every method shares."""
