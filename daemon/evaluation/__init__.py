"""Scoring a store against known answers."""
