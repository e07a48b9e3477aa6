"""Background work: a table of jobs, the function that says which are due, and their runner."""
