"""Queries about pages and records."""
