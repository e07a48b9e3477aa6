"""The SQLite file: opening it, running transactions, and keeping it sound."""
