"""What the commands show: the same tables in the terminal, in W&B and in `report.html`."""
