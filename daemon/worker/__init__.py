"""`formgrove worker`, which parses and encodes on another machine."""
