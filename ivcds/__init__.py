"""A simulated driver who talks to in-car assistants."""

lazy from ivcds.simulation.driver import Driver

__all__ = ["Driver"]
