"""What every command needs: configs, run folders, W&B, downloads, sheets, intervals and pages. No torch."""
