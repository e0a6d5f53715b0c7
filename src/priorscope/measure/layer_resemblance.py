"""How a model's layers resemble each other, and those of a control model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.distances import shape_distance, with_ridge
from priorscope.measure.cka import cka_p_value, debiased_cka
from priorscope.results import freeze_arrays


@dataclass(frozen=True, kw_only=True, eq=False)
class Resemblance:
    """Every layer against every other, in their order.

    Attributes
    ----------
    cka : ndarray, (L, L)
        Debiased CKA, which mostly reflects the directions of greatest variance.
    distance : ndarray, (L, L)
        Shape distance, which weighs all directions alike.
    """

    cka: Floats
    distance: Floats

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @classmethod
    def of(cls, covariances: Sequence[Floats], ridge: float) -> "Resemblance":
        """From each layer's covariance, and the ridge that distances add."""
        ridged = with_ridge(np.array(covariances), ridge)
        upper = np.zeros((len(ridged), len(ridged)))
        for row, target in enumerate(ridged[:-1]):
            upper[row, row + 1 :] = shape_distance(ridged[row + 1 :], target)
        return cls(cka=debiased_cka(covariances), distance=upper + upper.T)


@dataclass(frozen=True, kw_only=True)
class Counterpart:
    """One layer against the control model's layer in the same place.

    Attributes
    ----------
    layer : str
        The name of the control's layer.
    cka, distance : float
        Debiased CKA and shape distance between the two.
    p_value : float
        Of that CKA, against the same layers with the objects shuffled.
    """

    layer: str
    cka: float
    p_value: float
    distance: float

    @classmethod
    def of(
        cls, layer: str, own: Floats, control: Floats, ridge: float, rng: np.random.Generator
    ) -> "Counterpart":
        """From the two covariances, and the ridge that distances add."""
        pair = Resemblance.of([own, control], ridge)
        return cls(
            layer=layer,
            cka=float(pair.cka[0, 1]),
            p_value=cka_p_value(own, control, rng),
            distance=float(pair.distance[0, 1]),
        )
