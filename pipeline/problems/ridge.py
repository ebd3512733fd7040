"""Ridge regression, F(θ) = ‖y − Φθ‖²/(2n) + λ‖θ‖²/2 from θ₀ = 0, as a spectrum.

The ridge only shifts the eigenvalues, so one decomposition serves every λ.
"""

from dataclasses import replace

import numpy as np

from pipeline.errors import InputError
from pipeline.numerics import Floats
from pipeline.problems.base import Prepared
from pipeline.records import Spectrum
from pipeline.settings import Coordinates

_ROUNDING = 64 * np.finfo(float).eps  # an eigenvalue below this share of the largest is zero


def ridge_spectrum(
    features: Floats, targets: Floats, sampled_from: tuple[int, ...] = ()
) -> Spectrum:
    """Decompose the smaller of ΦᵀΦ and ΦΦᵀ. The gap is averaged over the columns of `targets`."""
    rows, columns = features.shape
    if rows <= columns:
        return kernel_spectrum(features @ features.T, targets, sampled_from)
    gradients = features.T @ targets.reshape(rows, -1)
    eigenvalues, projections = _decompose(features.T @ features, gradients)
    return _spectrum(eigenvalues, projections**2 / eigenvalues[:, None], targets, sampled_from)


def kernel_spectrum(gram: Floats, targets: Floats, sampled_from: tuple[int, ...] = ()) -> Spectrum:
    """The same from the Gram matrix ΦΦᵀ, which is overwritten."""
    eigenvalues, projections = _decompose(gram, targets.reshape(len(gram), -1))
    return _spectrum(eigenvalues, projections**2, targets, sampled_from)


def decomposition_memory(rows: float, columns: float) -> float:
    """The bytes for the features, their Gram matrix and LAPACK's workspace."""
    return 8 * (rows * columns + 3.2 * min(rows, columns) ** 2)


def pack(spectrum: Spectrum) -> Prepared:
    """The arrays from which `unpack` builds the spectrum at any ridge."""
    return {
        "log_eigenvalue": spectrum.log_eigenvalue,
        "log_target": spectrum.log_target,
        "sampled_from": np.array(spectrum.sampled_from, dtype=float),
        **{f"fact/{name}": np.array(value) for name, value in spectrum.facts.items()},
    }


def unpack(prepared: Prepared, at: Coordinates) -> Spectrum:
    dim = len(prepared["log_eigenvalue"])
    spectrum = Spectrum(
        prepared["log_eigenvalue"],
        prepared["log_target"],
        log_multiplicity=np.zeros(dim),
        log_rank=np.log(np.arange(1.0, dim + 1)),
        dim=dim,
        sampled_from=tuple(map(int, prepared["sampled_from"])),
        facts={k.removeprefix("fact/"): float(v) for k, v in prepared.items() if "/" in k},
    )
    return replace(spectrum, ridge=spectrum.top * at.relative_ridge)


def _decompose(gram: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues outside the null space, and the vectors' coordinates in that eigenbasis.

    These are the steps of LAPACK's `syevd`, but its reflections are applied to the few vectors
    and not to the whole basis, which saves a third of the time.
    """
    from scipy.linalg import eigh_tridiagonal, lapack

    # The transpose is the same matrix in LAPACK's order, so it is reduced in place.
    workspace = 64 * max(len(gram), vectors.shape[1])
    reflections, diagonal, beside, scales, _ = lapack.dsytrd(
        gram.T, lower=True, lwork=workspace, overwrite_a=True
    )
    reflected = np.array(vectors, dtype=float)
    if len(gram) > 1:
        below = reflections[1:, :-1]
        reflected[1:] = lapack.dormqr("L", "T", below, scales, reflected[1:], workspace)[0]
    eigenvalues, basis = eigh_tridiagonal(diagonal, beside, lapack_driver="stevd")
    if eigenvalues[-1] <= 0:
        raise InputError("every feature is zero on every sample: use more features or samples")
    null = np.searchsorted(eigenvalues, _ROUNDING * eigenvalues[-1])  # descent never enters it
    return eigenvalues[null:], basis[:, null:].T @ reflected


def _spectrum(
    eigenvalues: Floats, squared: Floats, targets: Floats, sampled_from: tuple[int, ...]
) -> Spectrum:
    """From the Gram matrix's eigenvalues, and the targets' squares along its eigenvectors."""
    rows = len(targets)
    shares = squared.mean(axis=1) / (2 * rows)
    unlearnable = max(1 - 2 * float(shares.sum() / np.mean(targets**2)), 0.0)
    spectrum = Spectrum.of_modes(eigenvalues / rows, shares, sampled_from)
    return replace(spectrum, facts={"unlearnable_share": unlearnable})
