"""Parsing on other machines: the worker, the features topic, and the daemon's end of it."""
