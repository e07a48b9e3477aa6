"""Answers for a crawler, and how well each crawl does."""
