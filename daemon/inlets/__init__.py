"""The daemon's ends of Kafka and of watched folders, which hand records to the pipeline."""
