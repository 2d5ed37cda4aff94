"""Charts, word evidence and the HTML report."""
