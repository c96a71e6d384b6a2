"""A reader per corpus, the KVRET labeller and the built-in sample."""
