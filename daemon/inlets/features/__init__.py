"""The features topic, by which workers send parsed pages: its format, and the daemon's end."""
