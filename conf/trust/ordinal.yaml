# An ordinal regression per block. Ratings are sampled, and carry over to later blocks.
kind: ordinal
act_effects: found  # or all: simulate even the effects whose interval includes zero
