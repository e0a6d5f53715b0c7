"""The Wishart prior that a linear network implies has about M + N + 1 degrees of freedom."""

import priorscope as ps

plan = {
    "protocol": "matched",
    "priors": ["wishart"],
    "datasets": 5,
    "scale_draws": 2000,
    "objects": [5, 10],
    "features": [50, 200],
}
print(ps.run_sweep(plan, jobs=1).to_frame()[["objects", "features", "wishart_dof"]])
