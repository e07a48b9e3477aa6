"""The change feed: keeping it up to date, and sending it to Kafka."""
