"""The daemon. Its public surface is the command line and the HTTP API, not these modules."""

if __name__ == "daemon":  # In a checkout, that would load a second copy.
    raise ImportError("import this as formgrove.daemon")
