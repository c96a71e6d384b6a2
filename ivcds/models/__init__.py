"""Models behind one interface, the search that they share, and their saving and loading."""
