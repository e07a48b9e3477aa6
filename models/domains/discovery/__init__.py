"""The default method, which needs neither hubs nor the number of domains. Start at `steps`."""
