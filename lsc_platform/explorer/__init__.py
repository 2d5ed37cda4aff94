"""`lsc explore`: the report's pages served live, with the concordance and corrections by hand."""
