"""The watched-folder inlet. Start at `inlet`."""
