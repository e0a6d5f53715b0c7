"""The evidence networks beside other methods, on the same splits.

python benchmarks/evidence_peers.py [priorscope laplace-torch mlp svr gp] [--data DIR] [--splits N]

Every peer gets standardised targets and, as our networks do, Yeo–Johnson transformed inputs.
"""

import time
import warnings
from importlib.util import find_spec

import numpy as np
import pandas as pd
from evidence import parser, splits
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer, StandardScaler
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

from priorscope import EvidenceRegressor

FOLDS = KFold(3, shuffle=True, random_state=0)


def cross_validated(model, grid, X, y, new):
    """The error bar is the chosen model's cross-validated RMSE."""
    best = GridSearchCV(model, grid, cv=FOLDS, scoring="neg_mean_squared_error").fit(X, y)
    errors = cross_val_predict(best.best_estimator_, X, y, cv=FOLDS) - y
    return best.predict(new), np.sqrt(np.mean(errors**2))


def mlp(X, y, new):
    model = MLPRegressor(activation="tanh", solver="lbfgs", max_iter=1000, random_state=0)
    grid = {"hidden_layer_sizes": [(15,), (50,)], "alpha": [0.001, 0.01, 0.1, 1]}
    return cross_validated(model, grid, X, y, new)


def svr(X, y, new):
    grid = {"C": [3, 30, 300], "gamma": [0.03, 0.1, 0.3], "epsilon": [0.01, 0.1]}
    return cross_validated(SVR(max_iter=500_000), grid, X, y, new)


def gp(X, y, new):
    """Matérn 5/2 with a length for each input, chosen by the evidence."""
    kernel = 1.0 * kernels.Matern(np.full(X.shape[1], 3.0), (1e-2, 1e3), nu=2.5)
    model = GaussianProcessRegressor(kernel + kernels.WhiteKernel(0.01, (1e-6, 1)))
    return model.fit(X, y).predict(new, return_std=True)


def laplace_torch(X, y, new):
    """50 tanh units, with layerwise precisions tuned by the evidence during training."""
    import torch
    from laplace import marglik_training
    from torch import nn

    torch.manual_seed(0)
    torch.set_num_threads(1)
    X, y, new = (torch.tensor(part, dtype=torch.float32) for part in (X, y[:, None], new))
    loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(X, y), batch_size=len(X))
    network = nn.Sequential(nn.Linear(X.shape[1], 50), nn.Tanh(), nn.Linear(50, 1))
    posterior, *_ = marglik_training(
        network,
        loader,
        likelihood="regression",
        hessian_structure="full",
        n_epochs=3000,
        optimizer_kwargs={"lr": 0.01},
        n_epochs_burnin=200,
        marglik_frequency=100,
        n_hypersteps=30,
    )
    mean, variance = posterior(new)
    std = (variance.flatten() + posterior.sigma_noise**2).sqrt()
    return mean.flatten().detach().numpy(), std.detach().numpy()


PEERS = {"laplace-torch": laplace_torch, "mlp": mlp, "svr": svr, "gp": gp}


def scores(method, inputs, targets, new, truth):
    if method == "priorscope":
        return EvidenceRegressor().fit(inputs, targets).evaluate(new, truth)
    encoder = make_pipeline(StandardScaler(), PowerTransformer()).fit(inputs)
    y = stats.zscore(targets.to_numpy())
    mean, std = PEERS[method](encoder.transform(inputs), y, encoder.transform(new))
    errors, std = targets.mean() + targets.std(ddof=0) * mean - truth, targets.std(ddof=0) * std
    return {
        "rmse": np.sqrt(np.mean(errors**2)),
        "log_likelihood": stats.norm.logpdf(errors, scale=std).mean(),
        "coverage": np.mean(np.abs(errors) <= 1.96 * std),
    }


def main():
    methods = ["priorscope", *PEERS]
    options = parser(__doc__, methods, splits=3).parse_args()
    warnings.simplefilter("ignore")
    for method in options.parts or methods:
        if method == "laplace-torch" and not find_spec("laplace"):
            print("Skipping laplace-torch, which is not installed.")
            continue
        for name in options.sets:
            started = time.process_time()
            rows = [scores(method, *split) for split in splits(options.data, name, options.splits)]
            seconds = (time.process_time() - started) / len(rows)
            means = ", ".join(f"{k} {v:.3f}" for k, v in pd.DataFrame(rows).mean().items())
            print(f"{method} on {name}: {means}, {seconds:.1f} CPU-s a split", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
