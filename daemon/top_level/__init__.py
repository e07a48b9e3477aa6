"""Formgrove."""
