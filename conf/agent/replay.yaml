# The users of a CSV file and the acts that they met, in order. Their reactions are not read.
kind: replay
path: ???
