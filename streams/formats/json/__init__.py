"""JSON: its layouts in a stream, and the shapes that crawlers give one record."""
