"""Watching new sources for drift."""
