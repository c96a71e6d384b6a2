"""A simulated user whose trust responds to a proactive agent."""
