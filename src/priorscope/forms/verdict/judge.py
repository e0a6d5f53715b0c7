"""One verdict for features, similarities, distances and raters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from priorscope.covariance.objectives import Objective
from priorscope.forms.data import Prepared
from priorscope.forms.scoring import Scored
from priorscope.forms.table import PARTITION
from priorscope.forms.verdict.candidate import Candidate
from priorscope.forms.verdict.evidence import Evidence, Features, Matrix, Raters, least_squares
from priorscope.forms.verdict.findings import AtWeight, Findings
from priorscope.forms.verdict.graphs import refit
from priorscope.forms.verdict.holdout import hold_out
from priorscope.forms.verdict.raters import rater_fits
from priorscope.forms.verdict.rivals import RIVALS, fit_candidates
from priorscope.forms.verdict.support import Entry, behind, contenders, weight_of
from priorscope.forms.verdict.weights import search_other_weights
from priorscope.graphs.skeleton import Skeleton
from priorscope.results import FITS, NO_FORM_FITS, NO_STRUCTURE
from priorscope.tasks.batches import one_thread
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng


@dataclass(frozen=True, kw_only=True)
class Judge:
    """Weighs what the search `found`, best first, on the `data` that it searched.

    `disagreement` is how far each form's searches ended apart. `count_given` says whether the
    user set the number of features.
    """

    data: Prepared
    found: Sequence[Scored]
    disagreement: Mapping[str, float]
    count_given: bool
    seed: int
    runner: Runner

    @property
    def graphs(self) -> dict[str, Skeleton]:
        return {state.scorer.form.name: state.skeleton for state in self.found}

    def findings(self) -> Findings:
        with one_thread():
            if self.data.values is None:
                return self._of_raters() if self.data.has_raters else self._of_matrix()
            densities = hold_out(self.data.values, list(self.graphs), self.seed, self.runner)
            evidence = Features(self.data.values, densities)
            return self._weigh(evidence, self._candidates(evidence))

    def _of_raters(self) -> Findings:
        data, rng = self.data, task_rng(self.seed, "chance")
        evidence = Raters(data.ratings, data.distinct.count, rng, count_given=self.count_given)
        candidates = self._candidates(evidence)
        fits = rater_fits(list(data.table.raters or ()), data.ratings, candidates)
        return replace(self._weigh(evidence, candidates), raters=fits)

    def _of_matrix(self) -> Findings:
        (cells,), count = self.data.ratings, self.data.distinct.count
        evidence = Matrix(cells, count, task_rng(self.seed, "chance"))
        candidates = self._candidates(evidence)
        if not candidates:
            return self._weigh(evidence, candidates)
        others = search_other_weights(self.data, list(self.graphs), self.seed, self.runner)
        for _, graphs in others.values():
            candidates += refit(evidence.objective, graphs)
        best = {weight: words for weight, (words, _) in others.items()}
        best[count] = self.data.describe(self.found[0]).description
        entries, weights = self._entries(evidence, candidates), []
        fitting = [entry for entry in entries if evidence.fits(entry.candidate, candidates)]
        for weight in sorted(best):
            supported = self._supported(least_squares(cells, weight), entries, fitting)
            forms = tuple(entry.form for entry in supported)
            weights.append(AtWeight(num_features=weight, supported=forms, best=best[weight]))
        return replace(self._weigh(evidence, candidates, entries), weights=tuple(weights))

    def _candidates(self, evidence: Evidence) -> list[Candidate]:
        return fit_candidates(evidence.objective, self.graphs) if evidence.structured else []

    def _is_rival(self, candidate: Candidate) -> bool:
        """Whether it supports no form that was asked for."""
        return candidate.form not in self.graphs and candidate.name not in self.graphs

    def _entries(self, evidence: Evidence, candidates: list[Candidate]) -> list[Entry]:
        # Any form may be only a partition, so that always enters.
        entered = [one for one in candidates if one.form == PARTITION or not self._is_rival(one)]
        return [Entry.of(one, self.data, evidence.objective) for one in entered]

    def _supported(
        self, data: Objective, entries: Sequence[Entry], fitting: Sequence[Entry]
    ) -> list[Entry]:
        weight = weight_of(data, entries)
        return contenders(data, fitting, weight, self.disagreement) if fitting else []

    def _weigh(
        self, evidence: Evidence, candidates: list[Candidate], entries: Sequence[Entry] = ()
    ) -> Findings:
        data = evidence.objective
        findings = Findings(
            verdict=NO_STRUCTURE,
            source=evidence.source,
            objects=self.data.table.objects,
            p_value=evidence.p_value,
            explained=0.0,
            explainable=evidence.explainable,
            captured=evidence.captured(candidates),
        )
        if not candidates:
            return findings
        entries = entries or self._entries(evidence, candidates)
        fitting = [entry for entry in entries if evidence.fits(entry.candidate, candidates)]
        supported = self._supported(data, entries, fitting)
        nearest, rival = next(iter(supported), None), None
        if nearest is None:
            nearest = max(entries, key=lambda entry: findings.captured[entry.candidate.name])
            rivals = (one for one in candidates if one.name in RIVALS and self._is_rival(one))
            rival = next((one for one in rivals if evidence.fits(one, candidates)), None)
        answer = rival or nearest.candidate
        observed, fitted = (
            np.where(data.pairs.given, data.pairs.beyond_baseline(matrix), np.nan)
            for matrix in (data.moments, answer.fit.covariance)
        )
        return replace(
            findings,
            verdict=FITS if supported else NO_FORM_FITS,
            supported=tuple(entry.form for entry in supported),
            structure=nearest.structure,
            rival=answer.name if answer.name in RIVALS and (supported or rival) else None,
            explained=evidence.explained(answer),
            observed=observed,
            fitted=fitted,
            behind=behind(data, entries),
        )
