"""Term frequency, inverse document frequency and row scaling."""

import numpy as np
from numpy.typing import NDArray

from textcat.data.sparse import Csr
from textcat.data.vocabulary import Bounds
from textcat.options.features import FeatureOptions
from textcat.runtime.native.kernel import F32, I32, I64, kernel
from textcat.runtime.parallel import run_all

BM25_K1, BM25_B = 1.2, 0.75
NORM_POWERS = {"none": 0, "l1": 1, "l2": 2}


def inverse_document_frequency(kind: str, doc_freq: NDArray, documents: int) -> NDArray:
    if kind == "plain":
        return np.log10(documents / np.maximum(doc_freq, 1))
    if kind == "smooth":
        return 1 + np.log((1 + documents) / (1 + doc_freq))
    return np.ones(len(doc_freq))


def term_frequency(counts: Csr, options: FeatureOptions, mean_length: float) -> NDArray:
    f = counts.data
    if options.tf == "binary":
        return np.ones_like(f)
    if options.tf == "log":
        return 1 + np.log(f)
    if options.tf == "augmented":
        largest = np.repeat(counts.reduce_rows(f, np.maximum), counts.lengths())
        return options.tf_k + (1 - options.tf_k) * f / largest
    if options.tf == "bm25":
        length = np.repeat(counts.reduce_rows(f), counts.lengths()) / (mean_length or 1)
        return f * (BM25_K1 + 1) / (f + BM25_K1 * (1 - BM25_B + BM25_B * length))
    return f


def weigh(counts: Csr, options: FeatureOptions, weights: F32, mean_length: float) -> Csr:
    """Term frequency times column weight, scaled by `options.norm`."""
    data = np.empty_like(counts.data)

    def weigh_span(span: tuple[int, int]) -> None:
        part = counts.span(*span)
        values = data[counts.indptr[span[0]] : counts.indptr[span[1]]]
        frequencies = term_frequency(part, options, mean_length).astype(np.float32, copy=False)
        _scale(part.indptr, part.indices, frequencies, weights, NORM_POWERS[options.norm], values)

    run_all(weigh_span, counts.tasks())
    return counts.with_data(data)


def balance_blocks(weights: NDArray, doc_freq: NDArray, bounds: Bounds, options: FeatureOptions) -> None:
    """Weigh phrases, and scale pairs, character n-grams and shapes to a multiple of the words' length."""
    blocks = np.split(weights, bounds[:-1])
    energies = [
        np.square(block) @ freq for block, freq in zip(blocks, np.split(doc_freq, bounds[:-1]), strict=True)
    ]
    # Text without punctuation has nearly one shape, which must not be blown up to a full share.
    energies[4] = max(energies[4], energies[0] / 4)
    blocks[1] *= options.phrase_weight
    for n, times in enumerate([options.pair_weight, options.char_weight, options.shape_weight], 2):
        if times and energies[0] and energies[n]:
            blocks[n] *= times * np.sqrt(energies[0] / energies[n])


@kernel
def _scale(indptr: I64, indices: I32, frequencies: F32, weights: F32, power: int, values: F32) -> None:
    for row in range(len(indptr) - 1):
        start, stop, total = np.uint64(indptr[row]), np.uint64(indptr[row + 1]), 0.0
        for p in range(start, stop):
            value = values[p] = frequencies[p] * weights[np.uint32(indices[p])]
            total += np.float64(value) * value if power == 2 else abs(value)
        if power and total > 0:
            factor = np.float32(1 / (np.sqrt(total) if power == 2 else total))
            for p in range(start, stop):
                values[p] *= factor
