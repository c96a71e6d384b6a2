"""Fitting and evaluating: thin adapters between the models and Lightning."""
