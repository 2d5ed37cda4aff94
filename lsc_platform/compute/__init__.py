"""Workers, and the batches and arrays that they work on."""
