"""What a model has learnt from each column."""
