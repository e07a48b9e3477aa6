"""Stored topics: the operator's edits, their history, their attributes and their drift."""
