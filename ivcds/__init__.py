"""A simulated driver who talks to in-car assistants."""
