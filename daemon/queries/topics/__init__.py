"""Queries about topics and domains."""
