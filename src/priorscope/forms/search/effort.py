"""How hard to search."""

from dataclasses import dataclass

from priorscope.forms.form import Form


@dataclass(frozen=True)
class Effort:
    """How hard to search.

    Attributes
    ----------
    work
        The most that one search may spend at ten objects, in units of about a nanosecond.
    restarts
        How many first structures to climb from.
    patience
        How many perturbations in a row may gain nothing, for each object.
    persistence
        How many more may, for each one that it took to find the best structure so far.
    searches
        The most independent searches to make, while they disagree.
    temperatures, swept
        A large table is annealed through these, and again until `swept` objects have been.
    """

    work: float
    restarts: int
    patience: float
    persistence: float
    searches: int
    temperatures: tuple[float, ...]
    swept: int

    def budget(self, form: Form, num_objects: int) -> float:
        return self.work * form.difficulty**2 * min((num_objects / 10) ** 2, 60)


EFFORTS = {
    "quick": Effort(2e7, 1, 0.5, 0, 2, (0,), 0),
    "default": Effort(1.2e8, 2, 1.5, 4, 6, (3, 2, 1, 0, 0), 1000),
    "thorough": Effort(1.5e9, 40, 40, 10, 8, (4, 3, 2, 1, 0, 0), 10_000),
}
