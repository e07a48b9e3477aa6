"""The SQLite store: its format, and the rules by which pages and sources are written."""
