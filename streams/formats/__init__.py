"""The formats that crawlers write. Start at `detection`, which picks a stream's reader."""
