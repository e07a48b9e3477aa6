"""Giving stored sources their meaning, in the background."""
