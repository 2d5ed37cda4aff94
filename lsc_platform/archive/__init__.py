"""A study packed for a paper, and the check that it can be computed again."""
