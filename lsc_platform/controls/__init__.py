"""Is the change real? Nulls with time shuffled out, and the tests against them."""
