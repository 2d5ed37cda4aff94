"""The three experiments of the SGNS thesis, and their nulls."""
