"""Stored pages, and the fetches and records that gave none."""
