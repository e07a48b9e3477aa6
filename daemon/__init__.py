"""The daemon. Its public surface is the command line and the HTTP API, not these modules."""
