"""Controls, noise flags, the ranking and the cross-lingual experiments."""
