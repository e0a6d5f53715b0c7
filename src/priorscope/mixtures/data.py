"""A table as a mixture sees it, and the way between the two for new rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError
from priorscope.mixtures.arcsinh import Arcsinh
from priorscope.mixtures.background import Marginal
from priorscope.mixtures.components import COMPONENTS, Family, Mixed
from priorscope.mixtures.components.mixed import COUNT, NUMBER
from priorscope.mixtures.coordinates import Coordinates
from priorscope.mixtures.projection import Projection
from priorscope.results import freeze_arrays
from priorscope.tables.encoder import Encoder


@dataclass(frozen=True, kw_only=True, eq=False)
class Data:
    """`values` is the table as its `encoder` gives it, and `rows` what the model sees of it.

    That is the `fitted` rows and the `used` columns, less `centre` and over `spread`, with the
    numbers then put through any `transform` and `projection`. A mixed table has `kinds`, one for
    each used column and in rising order. The `background` columns take no part in the clusters.
    Every row of a case holds that case's values, and has its first row in `originals`.
    """

    component: str
    row_names: tuple[str | int, ...]
    encoder: Encoder
    values: Floats
    originals: Integers
    fitted: Flags
    used: Integers
    centre: Floats
    spread: Floats
    rows: Floats
    kinds: tuple[int, ...] = ()
    projection: Projection | None = None
    transform: Arcsinh | None = None
    background: tuple[Marginal, ...] = ()

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @cached_property
    def column_names(self) -> list[str]:
        return self.encoder.variable_names

    @cached_property
    def categories(self) -> dict[str, tuple[str, ...]]:
        """The levels that `values` number, by column."""
        return {own.name: own.levels for own in self.encoder.variables if own.levels is not None}

    @property
    def first_of_case(self) -> Flags:
        return self.originals == np.arange(len(self.originals))

    @property
    def family(self) -> Family:
        if not self.kinds:
            return COMPONENTS[self.component]
        discrete = self.kinds[self._numbers :]
        return Mixed((NUMBER,) * (self.rows.shape[1] - len(discrete)) + discrete)

    @property
    def used_names(self) -> list[str]:
        return [self.column_names[j] for j in self.used]

    @property
    def background_names(self) -> list[str]:
        return [self.column_names[marginal.place] for marginal in self.background]

    @property
    def modelled_names(self) -> list[str]:
        return list(self.column_kinds)

    @property
    def column_kinds(self) -> dict[str, int]:
        """Of the used and the background columns, in the table's order."""
        plain = 2 if self.component == "binary" else NUMBER
        kinds = dict(zip(self.used, self.kinds or [plain] * len(self.used), strict=True))
        kinds |= {marginal.place: marginal.kind for marginal in self.background}
        return {self.column_names[j]: kinds[j] for j in sorted(kinds)}

    @property
    def log_unit(self) -> float:
        """What a fitted row's log density loses, on average, on the way back to the table."""
        return -float(self.log_remainder(self.values[self.fitted]).mean())

    @property
    def _numbers(self) -> int:
        return self.kinds.count(NUMBER) if self.kinds else len(self.used)

    def coordinates(self) -> Coordinates:
        """The fitted rows as points, in few enough dimensions to look for valleys."""
        return self.family.coordinates(self.rows).reduced()

    def encode(self, values: Floats) -> Floats:
        """New rows in the model's columns and units."""
        cells = self._rescaled(values)
        return projected(self.transform(cells) if self.transform else cells, self.projection)

    def log_remainder(self, values: Floats) -> Floats:
        """The log density of rows in the table's columns and units, less that of their encoding."""
        numbers = self._rescaled(values)[:, : self._numbers]
        total = -(~np.isnan(numbers) @ np.log(self.spread[: self._numbers]))
        if self.transform:
            total, numbers = total + self.transform.log_jacobian(numbers), self.transform(numbers)
        if self.projection:
            total += self.projection.log_remainder(numbers)
        cases = self.values[self.first_of_case] if self.background else self.values
        return total + sum(each.log_density(cases, values) for each in self.background)

    def _rescaled(self, values: Floats) -> Floats:
        if not self.kinds:
            require_suitable(values[:, self.used], self.used_names, self.component)
        # The cap keeps squares finite.
        cells = np.clip((values[:, self.used] - self.centre) / self.spread, -1e100, 1e100)
        for j, kind in enumerate(self.kinds[self._numbers :], start=self._numbers):
            known = cells[:, j] >= 0 if kind == COUNT else np.isin(cells[:, j], range(kind))
            cells[~known, j] = np.nan
        return cells


def projected(cells: Floats, projection: Projection | None) -> Floats:
    if projection is None:
        return cells
    numbers, discrete = np.hsplit(cells, [len(projection.axes)])
    return np.hstack([projection.scores(numbers), discrete])


def acceptable(values: Floats, component: str) -> Flags:
    return COMPONENTS[component].accepts(values) | np.isnan(values)


def require_suitable(values: Floats, names: Sequence[str], component: str) -> None:
    if not (fine := acceptable(values, component)).all():
        i, j = divmod(int(fine.argmin()), fine.shape[1])
        raise InputError(
            f"{component.capitalize()} components need {COMPONENTS[component].requirement}, but "
            f"column {names[j]!r} has {values[i, j]:g} in row {i + 1}. Correct it, drop the "
            "column, or choose another component."
        )
