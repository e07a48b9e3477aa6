"""Giving each stored source its meaning, an embedding of its text, in the background."""
