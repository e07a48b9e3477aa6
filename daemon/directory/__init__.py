"""The directory: a static web site of the topics and their sources."""
