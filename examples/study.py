"""A small version of the 2012 study, with two networks that share one set of Bayesian fits."""

import priorscope as ps

study = ps.run_study(
    "matched",
    learner=["linear", "tanh"],
    priors=["wishart", "partition", "erdos-renyi-0.5"],
    datasets=5,
    scale_draws=2000,
    jobs=1,
)
print(study)
for claim in study.claims():
    print(f"{claim.verdict:>10}: {claim.statement}")
