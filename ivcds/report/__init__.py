"""Tables and pages, made from saved files alone."""
