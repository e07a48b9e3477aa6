"""From crawl records to rows on disk."""
