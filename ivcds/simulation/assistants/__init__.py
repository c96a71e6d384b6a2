"""The assistants that the driver can talk to. A new one is a subclass of `base.Assistant` and a YAML file."""
