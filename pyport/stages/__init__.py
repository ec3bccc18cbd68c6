"""The values in which R and Python meet: a stage, two sets of them compared, and their file."""
