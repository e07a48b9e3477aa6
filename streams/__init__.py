"""Crawler formats and inlets: bytes in, crawl records out."""
