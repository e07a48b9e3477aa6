"""Attributes: what the fields of one domain's forms have in common, and queries over them."""
