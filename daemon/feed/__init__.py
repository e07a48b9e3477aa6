"""The change feeds: keeping them up to date, and sending that of pages to Kafka."""
