"""The operator's edits to the domains, one at a time or from a taxonomy file."""
