"""A few hundred weighted atoms that stand for a sum over any number of modes.

The ranks are cut into panels on which the summand is nearly a polynomial, and each panel gets
the Gauss rule of its own integers. Such a rule is exact for the *sum*, so no integral has to be
matched to it, and a short panel is simply its modes.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from pipeline.numerics import LOG_2, Floats, gauss_rule

NODES = 10  # In a panel, these sum a power of the rank across an octave to 15 digits.
_PHASE_PER_PANEL = 12.0  # Ten nodes sum this many radians of an oscillation to 8 digits.
_LAST_SUMMED = 1e8  # Past this rank, a sum and its integral agree to 16 digits.

# Given the log ranks of the panels' edges, this gives the radians of oscillation in each panel.
Phases: TypeAlias = Callable[[Floats], Floats]


class Atoms(NamedTuple):
    log_rank: Floats
    log_weight: Floats


def finite_rule(last: float, width: float, phases: Phases) -> Atoms:
    """Atoms for the ranks 1 … `last`, on panels at most `width` wide in log rank."""
    # Late in a run the last modes carry the whole sum, so panels grow from that end too.
    from_end = last - NODES * 2.0 ** np.arange(max(math.log2(last / NODES), 0))
    return _sum_rule(np.union1d(_growing_edges(last, width), from_end), phases)


def infinite_rule(log_last: float, width: float, phases: Phases) -> tuple[Atoms, float]:
    """Atoms for the ranks up to e^`log_last` or beyond, and the log rank at which they stop.

    Ranks this large may not fit in a float, so the far panels are laid out in log rank.
    """
    near = _sum_rule(_growing_edges(_LAST_SUMMED, width), phases)
    edges = [math.log(_LAST_SUMMED + 0.5)]
    while edges[-1] < log_last:
        edges.append(edges[-1] + min(width, edges[-1] / 4))
    split = _subdivide(np.array(edges), phases(np.array(edges)) / _PHASE_PER_PANEL)
    nodes, weights = gauss_rule(np.array([math.inf]), NODES)
    lengths = np.diff(split)[:, None]
    log_rank = (split[:-1, None] + lengths * (nodes + 0.5)).ravel()
    far = Atoms(log_rank, np.log(lengths * weights).ravel() + log_rank)
    return Atoms(*map(np.concatenate, zip(near, far, strict=True))), edges[-1]


def count_atoms(last: float, width: float, phases: Phases) -> float:
    """About how many atoms a rule has, without building it."""
    edges = _growing_edges(min(last, 1e18), width)
    by_phase = NODES * np.maximum(phases(np.log(edges + 0.5)) / _PHASE_PER_PANEL, 1)
    return float(np.minimum(np.diff(edges), by_phase).sum())


def _growing_edges(last: float, width: float) -> Floats:
    width = min(width, LOG_2)
    first = NODES / math.expm1(width)
    listed = np.arange(0, min(first, last), NODES)
    geometric = np.exp(np.arange(math.log(first), math.log(last), width))
    return np.unique(np.minimum(np.concatenate([listed, geometric, [last]]).round(), last))


def _subdivide(edges: Floats, parts: Floats) -> Floats:
    """Cut each panel into its number of equal parts, rounded up."""
    position = np.concatenate([[0], np.cumsum(np.maximum(np.ceil(parts), 1))])
    return np.asarray(np.interp(np.arange(position[-1] + 1), position, edges))


def _sum_rule(edges: Floats, phases: Phases) -> Atoms:
    """The rule for panels that hold the integers above one edge, up to the next."""
    parts = np.minimum(phases(np.log(edges + 0.5)) / _PHASE_PER_PANEL, np.diff(edges) / NODES)
    edges = np.unique(_subdivide(edges, parts).round())
    starts, sizes = edges[:-1, None], np.diff(edges)[:, None]
    short = sizes[:, 0] <= NODES
    modes = (starts[short] + np.arange(1, NODES + 1))[np.arange(NODES) < sizes[short]]
    starts, sizes = starts[~short], sizes[~short]
    nodes, weights = gauss_rule(sizes[:, 0], NODES)
    ranks = np.concatenate([modes, (starts + (sizes + 1) / 2 + sizes * nodes).ravel()])
    weights = np.concatenate([np.ones_like(modes), (sizes * weights).ravel()])
    order = np.argsort(ranks)
    return Atoms(np.log(ranks[order]), np.log(weights[order]))
