"""Groups of raters: each one's answer, and whether they differ."""
