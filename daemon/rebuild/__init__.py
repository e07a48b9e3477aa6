"""Rebuilds: read a snapshot, cluster in another process, stage the rows, swap the pointers."""
