"""Looking after a store: deleting, ageing out, replaying dead letters, and backups."""
