"""Finish a problem of `dual` in the primal, by L-BFGS.

Coordinate descent crawls where columns differ widely in scale, as those of a matrix from elsewhere may.
Here each weight is measured in units of its own curvature, so such scales do no harm.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import hstack
from scipy.special import expit

from textcat.data.rows import Rows
from textcat.runtime.native.kernel import F64, F32x2

MOST_STEPS = 2000


def finish(rows: Rows, costs: F32x2, cells: F32x2, *, logistic: bool) -> bool:
    """Improve the weights in `cells`, and say whether they converged. One whose scale is 0 stays as it is."""
    lanes = costs.shape[1]
    matrix = hstack([rows.to_csr().to_scipy(), np.ones((len(rows), 1))], "csr", np.float64)
    scales = cells[:, lanes:] if cells.shape[1] > lanes else np.ones_like(cells)
    signs, cost, fixed = np.sign(costs), np.abs(costs), cells[:, :lanes] * (scales == 0)
    curvatures = 1 + scales * (matrix.power(2).T @ cost)
    units = np.sqrt(scales / curvatures)

    def objective(flat: F64) -> tuple[float, NDArray[np.float64]]:
        steps = flat.reshape(units.shape)
        margins = signs * (matrix @ (fixed + units * steps))
        if logistic:
            losses, slopes = np.logaddexp(0, -margins), -expit(-margins)
        else:
            losses, slopes = np.square(short := np.maximum(0, 1 - margins)), -2 * short
        gradient = steps / curvatures + units * (matrix.T @ (cost * signs * slopes))
        return float((np.square(steps) / curvatures).sum() / 2 + (cost * losses).sum()), gradient.ravel()

    start = np.divide(cells[:, :lanes], units, out=np.zeros_like(units), where=units > 0)
    found = minimize(
        objective, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": MOST_STEPS, "ftol": 1e-7}
    )
    cells[:, :lanes] = fixed + units * found.x.reshape(units.shape)
    return bool(found.nit < MOST_STEPS)
