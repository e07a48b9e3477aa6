"""Running things: child processes, their priority, background loops and listening ports."""
