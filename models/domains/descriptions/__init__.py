"""Domains described for people: labels, telling words, and positions on a map."""
