"""The package's version, and the table that ships in it."""

from pathlib import Path

__version__ = "0.1.0"

AMES = Path(__file__).parent / "data" / "ames.csv"
"""The bundled table: 2,930 house sales in Ames, Iowa (De Cock 2011)."""
