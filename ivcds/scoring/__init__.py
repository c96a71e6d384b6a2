"""Action F1 and text overlap, as plain functions. Every score is a function of counts that add up."""
