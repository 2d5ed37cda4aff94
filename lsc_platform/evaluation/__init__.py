"""Gold data, tuning and the WiC annotation round."""
