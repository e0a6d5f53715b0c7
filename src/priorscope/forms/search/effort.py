"""How hard to search."""

from dataclasses import dataclass, replace

from priorscope.forms.form import Form


@dataclass(frozen=True, kw_only=True)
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
    large
        A table of this many objects is searched by sweeps or, for a dense form, by one climb.
    temperatures, swept
        Sweeps anneal through these, and again until `swept` objects have been.
    """

    work: float
    restarts: int
    patience: float
    persistence: float
    searches: int
    large: int
    temperatures: tuple[float, ...]
    swept: int

    def budget(self, form: Form, num_objects: int) -> float:
        return self.work * form.difficulty**2 * min((num_objects / 10) ** 2, 60)

    def redoubled(self) -> "Effort":
        """For a form whose searches keep disagreeing."""
        return replace(self, patience=2 * self.patience, persistence=2 * self.persistence)


EFFORTS = {
    "quick": Effort(
        work=2e7,
        restarts=1,
        patience=0.5,
        persistence=0,
        searches=2,
        large=60,
        temperatures=(0,),
        swept=0,
    ),
    "default": Effort(
        work=1.2e8,
        restarts=4,
        patience=1,
        persistence=2,
        searches=8,
        large=150,
        temperatures=(3, 2, 1, 0, 1, 0, 0),
        swept=500,
    ),
    "thorough": Effort(
        work=1.5e9,
        restarts=40,
        patience=40,
        persistence=10,
        searches=8,
        large=150,
        temperatures=(4, 3, 2, 1, 0, 1, 0, 0),
        swept=10_000,
    ),
}
