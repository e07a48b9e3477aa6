"""Queries about sites and their sections."""
