"""What a resize is, as data. Everything else builds on this package, which runs nothing."""
