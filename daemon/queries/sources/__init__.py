"""Queries about sources."""
