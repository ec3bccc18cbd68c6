"""R's orthogonal polynomial contrasts, with their rounding errors.

The errors matter: a contrast that should be zero is about 1e-16, so a sparse matrix stores it
and xgboost sees a value where it would otherwise see a missing one. They come from a Householder
QR over the machine's BLAS, so this makes the same BLAS calls in the same order as R's `qr`.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas

from pyport.rbase.summaries import total

MAX_LEVELS = 95  # R refuses more
_NEGLIGIBLE = 1e-7  # the `tol` of R's qr

Floats = NDArray[np.float64]


def contr_poly(n: int) -> Floats:
    """R's `contr.poly(n)`: a row per level and a column per degree from 1 to `n - 1`."""
    scores = [level - (n - 1) / 2 for level in range(n)]
    # math.pow is the C library's, as R's is. NumPy's may be a vector routine that rounds otherwise.
    powers = [np.array([math.pow(score, degree) for score in scores]) for degree in range(n)]
    reflectors, diagonal = _householder(powers)
    contrasts = np.zeros((n, max(n - 1, 0)))
    for degree in range(1, n):
        column = np.zeros(n)
        column[degree] = diagonal[degree]
        for step, reflector in reversed(list(enumerate(reflectors))):
            _reflect(column[step:], reflector)
        contrasts[:, degree - 1] = column / math.sqrt(total(column * column))
    return contrasts


def _householder(columns: list[Floats]) -> tuple[list[Floats], list[float]]:
    """The reflectors that R's `qr.qy` applies, and the diagonal of the triangular factor.

    From 23 levels on, R finds columns negligible: it moves them to the end, and `qr.qy` leaves
    out as many reflectors.
    """
    n = rank = len(columns)
    first_norms = [blas.dnrm2(column) for column in columns]
    norms = first_norms.copy()
    order = list(range(n))
    reflectors, diagonal = [], []
    for step in range(n):
        while step < rank and norms[order[step]] < first_norms[order[step]] * _NEGLIGIBLE:
            order.append(order.pop(step))
            rank -= 1
        pivot = columns[order[step]][step:]
        if step == n - 1:
            diagonal.append(pivot[0])
            break
        norm = math.copysign(blas.dnrm2(pivot), pivot[0] or 1.0)
        reflector = pivot * (1 / norm)
        reflector[0] += 1
        for later in order[step + 1 :]:
            rest = columns[later][step:]
            _reflect(rest, reflector)
            if norms[later]:
                share = rest[0] / norms[later]
                left = 1 - share * share
                norms[later] = (
                    norms[later] * math.sqrt(left) if left >= 1e-6 else blas.dnrm2(rest[1:])
                )
        reflectors.append(reflector)
        diagonal.append(-norm)
    return reflectors[:rank], diagonal


def _reflect(vector: Floats, reflector: Floats) -> None:
    vector[:] = blas.daxpy(reflector, vector, a=-_dot(reflector, vector) / reflector[0])


def _dot(x: Floats, y: Floats) -> float:
    """`ddot` as conda-forge's OpenBLAS computes it.

    SciPy's has the same kernel for blocks of 16, but its compiler treats the rest differently.
    R's adds rounded products while four remain, and then multiplies and adds as `daxpy` does.
    """
    blocks, fours = len(x) // 16 * 16, len(x) // 4 * 4
    result = blas.ddot(x[:blocks], y[:blocks]) if blocks else 0.0
    for product in (x[blocks:fours] * y[blocks:fours]).tolist():
        result += product
    for index in range(fours, len(x)):
        result = blas.daxpy([x[index]], [result], a=y[index])[0]
    return float(result)
