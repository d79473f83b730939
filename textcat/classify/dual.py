"""One-against-the-rest linear models by dual coordinate descent, many classes in one sweep.

For each class, minimise sum(w_j^2 / s_j) / 2 + sum(C_i loss(y_i x_i.w)), where the loss is the squared hinge
(Hsieh et al. 2008) or the logistic (Yu et al. 2011), the bias is the weight of a constant column, and s is 1
or comes from `ClassScales`. Stops when the projected gradient of a full pass, as a root of summed squares,
has fallen to `tolerance` times that of the first. What has not got there in `MOST_PASSES` goes to `primal`.

Classes are solved in blocks, one to a SIMD lane, so that one pass over a document serves them all.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from textcat.classify.class_scales import ClassScales
from textcat.classify.estimator import side_weights
from textcat.data.counts import Targets
from textcat.data.rows import Rows
from textcat.data.sparse import Csr
from textcat.notices import log, progress
from textcat.numeric.linear import Linear
from textcat.options.classifier import ClassifierOptions
from textcat.runtime.memory import aligned
from textcat.runtime.native.kernel import F32, I32, I64, F32x2, Lanes, inline, kernel
from textcat.runtime.native.primitives import Vector, lane_sum, largest, load, maximum, prefetch, store
from textcat.runtime.parallel import parallel_map, spans

MOST_PASSES = 1000
MOST_EXACT_WEIGHTS = 2_000_000
_WIDTHS = (1, 4, 8, 16)


class Problem(NamedTuple):
    rows: Rows
    scaling: ClassScales | None
    tolerance: float
    logistic: bool
    compact: bool
    seed: int


def solve(rows: Rows, targets: Targets, options: ClassifierOptions, seed: int, *, logistic: bool) -> Linear:
    classes = len(targets.classes)
    scaled = options.class_scaling and len(rows.sparse.data)
    scaling = ClassScales.of(rows.sparse, options.class_scaling, targets.two_sided) if scaled else None
    compact = options.precision == "compact" and rows.width * classes > MOST_EXACT_WEIGHTS
    problem = Problem(rows, scaling, options.tolerance, logistic, compact, seed)
    wanted = np.arange(int(targets.two_sided), classes)  # one problem serves both of two classes
    blocks = [wanted[start:stop] for start, stop in spans(len(wanted), 16 if len(wanted) > 24 else 8)]
    sides = options.C * side_weights(targets, options.class_weight)
    tasks = [(targets.members.keep(block), sides[:, block].astype(np.float32)) for block in blocks]
    solved = parallel_map(partial(_solve_block, problem), tasks, portable=True)
    parts = list(progress(solved, "blocks of classes", len(blocks)))
    return Linear.side_by_side([parts[0].opposite(), *parts] if targets.two_sided else parts)


def _solve_block(problem: Problem, task: tuple[Csr, F32x2]) -> Linear:
    members, sides = task
    used = members.width
    lanes = next(width for width in _WIDTHS if width >= used)
    # A column's weights and scales lie side by side, so that one fetch from memory brings both.
    cells = aligned(problem.rows.width + 1, lanes if problem.scaling is None else 2 * lanes)
    if problem.scaling is not None:
        problem.scaling.fill(members, cells)
    # The cost carries the label's sign. A spare lane has none, and stays at rest.
    costs = np.zeros((len(members), lanes), np.float32)
    costs[:, :used] = -sides[1]
    costs[members.row_numbers(), members.indices] = sides[0, members.indices]
    descend(problem, costs, cells)
    if problem.compact:
        return Linear.compact(lanes, cells[:-1], cells[-1, :used])
    return Linear.of(cells[:-1, :used], cells[-1, :used])


def descend(problem: Problem, costs: F32x2, cells: F32x2) -> None:
    """Solve for the weights in `cells`, which are laid out as `sweep` says."""
    sparse, dense, lanes = problem.rows.sparse, problem.rows.dense, costs.shape[1]
    alphas, curvatures = np.zeros_like(costs), np.zeros_like(costs)
    slack, scratch = np.empty(len(costs), np.float32), np.empty(lanes, np.float32)
    random = np.random.default_rng(problem.seed)
    active = everything = np.arange(len(costs), dtype=np.int32)
    first = before = 0.0
    for _ in range(MOST_PASSES):
        order = random.permutation(active)
        moved = math.sqrt(
            sweep(
                lanes, order, sparse.indptr, sparse.indices, sparse.data, dense, costs,
                problem.logistic, cells, alphas, curvatures, slack, scratch,
            )
        )  # fmt: skip
        first = first or moved
        goal = problem.tolerance * first
        if moved <= goal and len(order) == len(everything):
            return
        # Shrinking: leave out what is safely right, until the next pass looks like being the last.
        nearly_done = moved <= goal or moved * moved <= goal * before
        active = everything if nearly_done else order[slack[order] <= moved / first / 2]
        before = moved
    from textcat.classify.primal import finish

    if not finish(problem.rows, costs, cells, logistic=problem.logistic):
        log.warning("the solver stopped before it converged; scale the rows with --norm l2, or lower -C")


_AHEAD = 32
_TINY = 1e-30


@inline
def _scale(cells: F32x2, place: int, zero: Vector) -> Vector:
    return load(cells, place + len(zero), zero) if cells.shape[1] > len(zero) else zero + 1


@inline
def _logistic_step(alpha: float, cost: float, curvature: float, margin: float) -> float:
    """The best alpha = cost * sigmoid(t). Newton's method starts on the side where it cannot overshoot."""
    t = min(max(0.0, -margin - curvature * (cost - alpha)), -margin + curvature * alpha)
    share = 0.5
    for _ in range(30):
        share = 1 / (1 + np.exp(-t))
        slope = 1 + curvature * cost * share * (1 - share)
        change = (t + margin + curvature * (cost * share - alpha)) / slope
        t -= change
        if abs(change) < 0.01:
            return cost * share * (1 - change * (1 - share))
    return cost * share


@kernel
def sweep(
    zero: Lanes, order: I32, indptr: I64, indices: I32, data: F32, dense: F32x2, costs: F32x2,
    logistic: int, cells: F32x2, alphas: F32x2, curvatures: F32x2, slack: F32, scratch: F32,
) -> float:  # fmt: skip
    """Update each document in `order` once. Returns the steps' sum of squares, in units of the gradient.

    A row of `cells` is a column's weights, then any scales; the last row is the bias's. `slack` gets how far
    each document lies beyond the margin of every class.
    """
    lanes, stride, moved = len(zero), cells.shape[1], 0.0
    bias = (len(cells) - 1) * stride
    first_dense = bias - dense.shape[1] * stride
    for position in range(len(order)):
        i, following = order[position], order[min(position + 1, len(order) - 1)]
        start, stop, here = np.uint64(indptr[i]), np.uint64(indptr[i + 1]), i * lanes
        # The documents come in random order: fetch the one after next, and the next one's first weights.
        later = order[min(position + 2, len(order) - 1)]
        for p in range(indptr[later], min(indptr[later + 1], indptr[later] + 512), 16):
            prefetch(indices, p)
            prefetch(data, p)
        prefetch(indptr, order[min(position + 4, len(order) - 1)])
        for p in range(indptr[following], min(indptr[following + 1], indptr[following] + _AHEAD)):
            prefetch(cells, indices[p] * stride)
        for state in costs, alphas, curvatures:
            prefetch(state, following * lanes)

        margin, odd = load(cells, bias, zero), zero
        for p in range(start, stop):
            if p + np.uint64(_AHEAD) < stop:
                prefetch(cells, indices[p + np.uint64(_AHEAD)] * stride)
            margin, odd = odd, margin + load(cells, indices[p] * stride, zero) * data[p]
        for j in range(dense.shape[1]):
            margin, odd = odd, margin + load(cells, first_dense + j * stride, zero) * dense[i, j]
        if curvatures[i, 0] == 0:
            curvature = _scale(cells, bias, zero)
            for p in range(start, stop):
                curvature += _scale(cells, indices[p] * stride, zero) * (data[p] * data[p])
            for j in range(dense.shape[1]):
                curvature += _scale(cells, first_dense + j * stride, zero) * (dense[i, j] * dense[i, j])
            store(curvatures, here, curvature)

        signed, alpha = load(costs, here, zero), load(alphas, here, zero)
        cost, curvature = maximum(signed, zero - signed), load(curvatures, here, zero)
        sign = signed / maximum(cost, _TINY)
        margin = (margin + odd) * sign
        if logistic:
            for k in range(lanes):
                scratch[k] = _logistic_step(alpha[k], cost[k], curvature[k], margin[k])
            updated, slack[i] = load(scratch, 0, zero), 0
        else:
            ridge = (zero + 0.5) / maximum(cost, _TINY)
            gradient = margin + alpha * ridge + 1 - sign * sign * 2  # a spare lane has sign 0, and slack 1
            curvature += ridge
            updated = maximum(alpha - gradient / curvature, 0)
            slack[i] = 0 if largest(updated) > 0 else -largest(zero - gradient)
        change = updated - alpha
        step = change * curvature
        size = lane_sum(step * step)
        if size == 0:
            continue

        moved += size
        store(alphas, here, updated)
        change *= sign
        for p in range(start, stop):
            place = indices[p] * stride
            store(cells, place, load(cells, place, zero) + change * _scale(cells, place, zero) * data[p])
        for j in range(dense.shape[1] + 1):
            place, value = first_dense + j * stride, dense[i, j] if j < dense.shape[1] else np.float32(1)
            store(cells, place, load(cells, place, zero) + change * _scale(cells, place, zero) * value)
    return moved
