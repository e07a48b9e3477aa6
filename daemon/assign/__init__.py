"""Assigning a new source or page, by the models of the serving generation."""
