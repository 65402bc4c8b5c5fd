"""Word knowledge that does not come from the network."""
