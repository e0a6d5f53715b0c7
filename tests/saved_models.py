"""What a saved model says of the new rows that are kept beside it, in `tests/saved`."""

import json

import numpy as np
import pandas as pd

import priorscope as ps


def predictions(folder):
    """Lists of numbers or labels, by the name of the method that gave them."""
    result = ps.load(folder)
    path = folder / "new.csv"
    rows = pd.read_csv(path) if result.kind == "topics" else ps.read_records(path).frame
    found = PREDICTORS[result.kind](result, rows)
    return json.loads(json.dumps({name: np.asarray(own).tolist() for name, own in found.items()}))


def _evidence(result, rows):
    if result.to_dict()["task"] == "regression":
        mean, sd = ps.EvidenceRegressor.from_result(result).predict(rows, return_std=True)
        return {"mean": mean, "sd": sd}
    model = ps.EvidenceClassifier.from_result(result)
    return {"predict": model.predict(rows), "predict_proba": model.predict_proba(rows)}


def _bounds(result, rows):
    return {"probability": result.classifier.probability(rows)}


def _mixture(result, rows):
    kind = ps.InfiniteMixture if result.kind == "cluster" else ps.FiniteMixture
    model = kind.from_result(result)
    return {"predict_proba": model.predict_proba(rows), "score_samples": model.score_samples(rows)}


def _mixture_comparison(result, rows):
    finite = {f"finite {name}": own for name, own in _mixture(result.finite, rows).items()}
    return _mixture(result.infinite, rows) | finite


def _topics(result, rows):
    model, texts = ps.TopicHierarchy.from_result(result), list(rows["text"])
    return {"predict": model.predict(texts), "transform": model.transform(texts)}


PREDICTORS = {
    "evidence": _evidence,
    "bounds": _bounds,
    "cluster": _mixture,
    "finite_mixture": _mixture,
    "mixture_comparison": _mixture_comparison,
    "topics": _topics,
}
