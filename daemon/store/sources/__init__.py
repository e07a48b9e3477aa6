"""Stored sources: which forms are one source, and what each means."""
