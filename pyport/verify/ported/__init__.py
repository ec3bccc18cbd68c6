"""Calls of the R functions that pyport has ported by name, as stages."""
