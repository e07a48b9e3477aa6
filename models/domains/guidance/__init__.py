"""Adjusting fresh clusters to the earlier domains, and to the operator's pins and topics."""
