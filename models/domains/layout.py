"""Positions on a plane for domains, by stress majorisation (de Leeuw, 1977).

scikit-learn has this as `smacof`, but the serving process would take a second to import it.
"""

import numpy as np

from formgrove.models.arrays import TINY, Floats

_ROUNDS = 60
_UNRELATED = 0.01


def lay_out(similarities: Floats) -> Floats:
    """Return an x and a y from 0 to 1 for each row, with similar rows near each other.

    >>> a, b, c = lay_out(np.array([[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]]))
    >>> bool(np.linalg.norm(a - b) < np.linalg.norm(a - c) / 2)
    True
    """
    # Most centroids are nearly at right angles, and a logarithm tells small similarities apart.
    wanted = -np.log(_UNRELATED + (1 - _UNRELATED) * similarities)
    np.fill_diagonal(wanted, 0)
    points = _classical_scaling(wanted)
    for _ in range(_ROUNDS):
        pull = wanted / (np.abs(points[:, None] - points) + TINY)
        points = (pull.sum(axis=1) * points - pull @ points) / len(points)
    plane = np.column_stack([points.real, points.imag])
    plane -= (plane.max(axis=0) + plane.min(axis=0)) / 2
    return np.asarray(0.5 + plane / (2 * np.abs(plane).max() + TINY))


def _classical_scaling(distances: Floats) -> np.typing.NDArray[np.complex128]:
    """Return starting points, as complex numbers, by classical multidimensional scaling.

    Each is nudged, since two that start at one spot would stay together.
    """
    squares = distances**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    axes = (vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :2]
    nudges = 0.01 * np.exp(1j * np.arange(len(distances)))
    return np.asarray(axes @ np.array([1, 1j])[: axes.shape[1]] + nudges)
