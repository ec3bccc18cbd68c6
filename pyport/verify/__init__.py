"""Run the same work in R and compare it with the port."""
