"""Canonical angles between one input subspace and many references."""

import numpy as np

from rtrecog.arrays import Floats, Integers
from rtrecog.subspace.bases import Dimension, basis_weights, spectrum

INPUT = Dimension(most=10, floor=0.01)
"""Where no input dimension is set, it follows the eigenvalues, so that a still object's noise adds none."""


def input_weights(gram: Floats, input_dim: int | None) -> Floats:
    """Weights (rank, n) that turn n views, given by their inner products (n, n), into the input basis."""
    if not len(gram):
        return gram
    return basis_weights(gram, _input_dimension(input_dim))


def basis_overlaps(weights: Floats, products: Floats) -> Floats:
    """Φ · Ψ (input rank, classes, r), from the views' products (n, classes, r) with the reference bases."""
    views, classes, rank = products.shape
    flat: Floats = weights.astype(products.dtype) @ products.reshape(views, classes * rank)
    return flat.reshape(len(weights), classes, rank)


def squared_cosines(overlaps: Floats) -> Floats:
    """cos²θ (classes, the smaller rank), largest first: the eigenvalues of X in equation 1."""
    blocks = overlaps.transpose(1, 0, 2) if len(overlaps) < overlaps.shape[2] else overlaps.transpose(1, 2, 0)
    return np.asarray(np.linalg.eigvalsh(blocks @ blocks.mT)[:, ::-1].clip(0, 1))


def similarity(overlaps: Floats, ranks: Integers, n_angles: int | None) -> Floats:
    """S[t] (classes,): the mean cos²θ of the t smallest angles, t being at most both ranks."""
    available = min(len(overlaps), overlaps.shape[2])
    if n_angles is None or n_angles >= available:
        # The sum of all the eigenvalues of X is its trace, which needs no eigenproblem.
        count, total = available, np.einsum("icr,icr->c", overlaps, overlaps)
    else:
        count, total = n_angles, squared_cosines(overlaps)[:, :n_angles].sum(axis=1)
    return np.asarray(np.minimum(total / np.maximum(np.minimum(ranks, count), 1), 1))


def subspace_energies(gram: Floats, products: Floats, input_dim: int | None, n_angles: int | None) -> Floats:
    """(classes,): the energy of the input subspace that lies in each reference, per view.

    It is the sum of cos²θ with each input axis weighted by its eigenvalue. So a stray view counts as one
    view, and what the projection has discarded of a stranger is not made up for by normalising.
    """
    if not len(gram):
        return np.zeros(products.shape[1], products.dtype)
    _, axes = spectrum(gram, _input_dimension(input_dim))
    overlaps = basis_overlaps(axes / np.sqrt(len(gram)), products)
    if n_angles is None:
        return np.asarray(np.einsum("icr,icr->c", overlaps, overlaps))
    return np.asarray(squared_cosines(overlaps)[:, :n_angles].sum(axis=1))


def _input_dimension(input_dim: int | None) -> Dimension:
    return INPUT if input_dim is None else Dimension(input_dim)
