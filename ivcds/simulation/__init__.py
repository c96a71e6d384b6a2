"""A driver that reacts, the assistants that it can talk to, and the judge of their conversations."""
