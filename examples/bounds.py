"""Bounds on error from numbers, for a fitted classifier, and from a prior's label evidence."""

import numpy as np
from sklearn.datasets import load_breast_cancer

from priorscope import bounds

print(bounds.from_numbers(rows=1000, test_rows=1000, nats=50).summary())

inputs, labels = load_breast_cancer(return_X_y=True)
print(bounds.certify(inputs, labels).summary())

# The better a prior predicts the labels, the tighter the bound.
places = np.random.default_rng(0).uniform(0, 1, 200)
smooth = np.exp(-np.abs(places[:, None] - places))
for name, covariance in (("smooth", smooth), ("independent", np.eye(200))):
    found = bounds.from_covariance(covariance, places > 0.4)
    print(f"{name} prior: log evidence {found.log_evidence:.1f}, error ≤ {found.mcallester:.2f}")
