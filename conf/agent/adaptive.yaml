# The rule of Kraus et al., by complexity and last trust.
kind: adaptive
