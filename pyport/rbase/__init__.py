"""The parts of base R that decide a number or an order."""
