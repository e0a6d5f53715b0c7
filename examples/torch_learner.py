"""Measure the prior of a PyTorch network. PyTorch is not installed with priorscope.

Run this file, or: priorscope compare animals.csv --learner examples/torch_learner.py:tanh_network
"""

import sys

import numpy as np

try:
    import torch
except ImportError:
    if __name__ != "__main__":
        raise
    print("This example needs PyTorch: pip install torch")
    sys.exit()


def tanh_network(X, rng, hidden=16, epochs=200):
    """Learn each property's objects, and yield the covariance of novel properties on the way."""
    num_objects, num_features = X.shape
    seen = torch.tensor(~np.isnan(X.T))
    targets = torch.tensor(np.nan_to_num(X.T) / np.nanstd(X))

    # Drawing from rng, not from PyTorch's global state, makes the result follow --seed.
    inputs = torch.tensor(rng.normal(0, 0.01, (num_features, hidden)), requires_grad=True)
    outputs = torch.nn.Linear(hidden, num_objects, bias=False)
    outputs.weight = torch.nn.Parameter(torch.tensor(rng.normal(0, 0.01, (num_objects, hidden))))
    network = torch.nn.Sequential(torch.nn.Tanh(), outputs)
    novel = torch.tensor(rng.normal(size=(4000, hidden)))

    step = 0.2 / float(torch.linalg.matrix_norm(targets, 2))
    optimizer = torch.optim.SGD([inputs, *network.parameters()], lr=step)
    for epoch in range(1, epochs + 1):
        optimizer.zero_grad()
        ((network(inputs) - targets)[seen].square().sum() / 2).backward()
        optimizer.step()
        if epoch % 10 == 0:
            predictions = network(inputs.std() * novel)
            yield predictions.T @ predictions / len(novel)


if __name__ == "__main__":
    import priorscope as ps

    chain = np.random.default_rng(0).normal(size=(6, 60)).cumsum(axis=0)
    print(ps.compare(chain, learner=tanh_network, jobs=1))
