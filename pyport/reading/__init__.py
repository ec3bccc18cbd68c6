"""Tables read as R reads them: by readr's rules, or by those of base `read.csv`."""

from pyport.rbase.columns import find_column
from pyport.rbase.kinds import Kind, as_numeric, column_kind
from pyport.reading.options import Reader, ReadOptions
from pyport.reading.table import r_arguments, read_csv, read_csv2_base, read_csv_base, read_table

__all__ = [
    "Kind",
    "ReadOptions",
    "Reader",
    "as_numeric",
    "column_kind",
    "find_column",
    "r_arguments",
    "read_csv",
    "read_csv2_base",
    "read_csv_base",
    "read_table",
]
