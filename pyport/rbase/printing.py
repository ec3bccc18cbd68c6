"""How R spells a number."""

import numpy as np


def as_character(number: float) -> str:
    """`as.character(number)`: 15 digits, in scientific form only where that is shorter."""
    rounded = float(f"{number:.15g}") + 0.0  # R prints -0 as 0
    fixed = np.format_float_positional(rounded, trim="-")
    scientific = np.format_float_scientific(rounded, trim="-", exp_digits=2)
    return scientific if len(scientific) < len(fixed) else fixed
