"""What the words in a table of arguments refer to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from priorscope.errors import InputError, Option
from priorscope.names import fold, listing, locate, matches

EVERYTHING = "all"

_SEPARATORS = (r"\+", ";", r"\|", ",", "&", r"\sand\s")
_NEGATION = re.compile(r"(?:not\s+|[!¬~]\s*)(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Argument:
    """Objects by position: those said to have the property and to lack it, and the conclusion."""

    has: tuple[int, ...]
    lacks: tuple[int, ...]
    conclusion: tuple[int, ...]

    @property
    def premise_count(self) -> int:
        """The number of objects that the premises are about."""
        return len(self.has) + len(self.lacks)


class Vocabulary:
    """Names of objects, of categories of objects, and other names for either.

    An object's own name comes first. "all" and each label in a text column are categories.
    """

    def __init__(
        self,
        objects: Sequence[str],
        text: Mapping[str, Sequence[str]],
        categories: Mapping[str, Iterable[str]],
        aliases: Mapping[str, str],
    ) -> None:
        self._objects = objects
        self._categories: dict[str, set[tuple[int, ...]]] = defaultdict(set)
        self._categories[EVERYTHING].add(tuple(range(len(objects))))
        for labels in text.values():
            for label in dict.fromkeys(filter(None, labels)):
                members = tuple(index for index, own in enumerate(labels) if own == label)
                self._categories[label].add(members)

        known = [*objects, *self._categories, *map(str, categories)]
        self._aliases: dict[str, str] = {}
        for alias, name in ((str(alias), str(name)) for alias, name in aliases.items()):
            # A pair written the other way round is just as clear.
            first_known, second_known = matches([alias, name], known)
            if matches([alias], objects)[0] or (first_known and not second_known):
                self._aliases.setdefault(fold(name), alias)
            if second_known or not first_known:
                self._aliases[fold(alias)] = name

        listed = {str(name): self._members(names) for name, names in categories.items()}
        locate([member for names in listed.values() for member in names], objects)
        for name, names in listed.items():
            if not names or matches([name], objects)[0]:
                raise InputError(f"The category {name!r} needs members, and a name no object has.")
            self._categories[name] = {tuple(sorted(set(locate(names, objects))))}

    def parse(self, rows: Mapping[str, tuple[Sequence[str], str]]) -> list[Argument]:
        """Read each row's cells of premises and its conclusion. Rows are keyed by their names."""
        worded = {
            row: (
                [term for cell in premises for term in self.terms(cell)],
                self.terms(conclusion),
            )
            for row, (premises, conclusion) in rows.items()
        }
        names = list({name: 0 for both in worded.values() for terms in both for name, _ in terms})
        meanings = dict(zip(names, self._meanings(names), strict=True))

        def objects(terms: list[tuple[str, bool]], wanted: bool) -> tuple[int, ...]:
            return tuple(
                sorted({i for name, has in terms if has == wanted for i in meanings[name]})
            )

        arguments = []
        for row, (premises, conclusion) in worded.items():
            has, lacks = objects(premises, True), objects(premises, False)
            if not premises or not conclusion:
                raise InputError(
                    f"Argument {row} has no {'conclusion' if premises else 'premise'}."
                )
            if objects(conclusion, False):
                raise InputError(f"Argument {row} has a negative conclusion. Only premises can be.")
            both = [self._objects[index] for index in has if index in lacks]
            if both:
                raise InputError(f"In argument {row}, {listing(both)} both has and lacks it.")
            arguments.append(Argument(has, lacks, objects(conclusion, True)))
        return arguments

    def _members(self, names: Iterable[str]) -> list[str]:
        cells = [names] if isinstance(names, str) else map(str, names)
        return [self._meant(part) for cell in cells for part in self._split(cell)]

    def _meanings(self, names: list[str]) -> list[tuple[int, ...]]:
        known = [*self._objects, *self._categories]
        alone = matches(names, self._objects)
        rest = [name for name, places in zip(names, alone, strict=True) if len(places) != 1]
        try:
            found = dict(zip(rest, locate(rest, known, "name in the arguments"), strict=True))
        except InputError as error:
            raise InputError(
                *error.args,
                " Give other spellings with ",
                Option("aliases"),
                ", and groups with ",
                Option("categories"),
                ".",
            ) from None
        meanings = []
        for name, places in zip(names, alone, strict=True):
            options = {(places[0],)} if places else self._categories[known[found[name]]]
            if len(options) > 1:
                raise InputError(
                    f"{name!r} is a label in two columns. Define it with ",
                    Option("categories"),
                    ".",
                )
            meanings.append(next(iter(options)))
        return meanings

    def terms(self, cell: str) -> list[tuple[str, bool]]:
        """The names in a cell, each with whether it is said to have the property."""
        terms = []
        for part in self._split(cell):
            negated = None if self._knows(part) else _NEGATION.fullmatch(part)
            terms.append((self._meant(negated[1] if negated else part), negated is None))
        return terms

    def _split(self, cell: str, separators: Sequence[str] = _SEPARATORS) -> list[str]:
        """Split no further than known names, which may themselves hold a comma or an "and"."""
        cell = cell.strip()
        used = [mark for mark in separators if re.search(mark, cell)]
        if not used or self._knows(cell):
            return [cell] if cell else []
        return [name for part in re.split(used[0], cell) for name in self._split(part, used[1:])]

    def _knows(self, name: str) -> bool:
        return bool(matches([self._meant(name)], [*self._objects, *self._categories])[0])

    def _meant(self, name: str) -> str:
        if fold(name) not in self._aliases or matches([name], self._objects)[0]:
            return name
        return self._aliases[fold(name)]
