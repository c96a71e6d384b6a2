"""What every command needs: configs, run folders, W&B, downloads, sheets, intervals and pages. No torch."""

import os

# OpenMP reads this when torch loads. By default its threads spin for milliseconds while they wait for each other,
# which makes every operation several times slower as soon as another program wants a core.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
# Training meets more shapes than oneDNN keeps compiled kernels for by default.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "4096")
