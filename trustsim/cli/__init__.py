"""A short file per command: its `Config`, and a `main` that takes it."""
