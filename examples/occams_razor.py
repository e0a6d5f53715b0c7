"""A network with 2 inputs and 100 hidden units computes simpler functions as α grows.

The top row shows functions drawn from the prior, and the bottom row fits to the same 40 points.
Give a file name to save the figure.
"""

import sys

import numpy as np
from matplotlib.figure import Figure

import priorscope as ps

ALPHAS = (0.01, 0.3, 3.0, 30.0, 1000.0)
UNITS = 100

rng = np.random.default_rng(0)
X = rng.uniform(-2, 2, (40, 2))
y = np.sin(1.5 * X[:, 0]) * np.cos(X[:, 1]) + rng.normal(0, 0.1, 40)
side = np.linspace(-2, 2, 50)
grid = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
into, biases, out = (rng.normal(size=shape) for shape in [(2, UNITS), UNITS, UNITS])

figure = Figure(figsize=(12, 5.2), layout="constrained")
panels = figure.subplots(2, len(ALPHAS), subplot_kw={"xticks": [], "yticks": []})
colours = {"cmap": "RdBu", "vmin": -1.2, "vmax": 1.2}
image = {"extent": (-2, 2, -2, 2), "origin": "lower"}
print("   alpha  log likelihood  log Occam  log evidence  effective parameters")
for alpha, (above, below) in zip(ALPHAS, panels.T, strict=True):
    drawn = np.tanh((grid @ into + biases) / np.sqrt(alpha)) @ out
    above.imshow(drawn.reshape(50, 50), cmap="RdBu", **image)
    above.set_title(f"α = {alpha:g}")

    model = ps.EvidenceRegressor(hidden=UNITS, alpha=alpha, beta=25.0, committee=1).fit(X, y)
    below.imshow(model.predict(grid).reshape(50, 50), **colours, **image)
    below.scatter(*X.T, c=y, edgecolors="black", **colours)
    below.set_xlabel(f"log evidence {model.log_evidence_:.0f}")
    print(
        f"{alpha:8g}{model.log_likelihood_:16.1f}{model.log_occam_:11.1f}"
        f"{model.log_evidence_:14.1f}{model.effective_parameters_:22.1f}"
    )
panels[0, 0].set_ylabel("Drawn from the prior")
panels[1, 0].set_ylabel("Fitted to the points")
if len(sys.argv) > 1:
    figure.savefig(sys.argv[1], dpi=120)
