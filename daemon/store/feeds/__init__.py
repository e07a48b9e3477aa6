"""The stored change feeds."""
