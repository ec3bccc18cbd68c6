"""Run a user's own Python beside their R script, compare the two, and find where they part."""
