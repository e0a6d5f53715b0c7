"""What do scikit-learn's common models assume about 14 living things?

Each model sees the objects' features, and is asked to extend new properties from some objects to
the others. The example's features are model-labelled.
"""

from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

import priorscope as ps

MODELS = {
    "ridge": Ridge(),
    "lasso": Lasso(),
    "logistic regression": LogisticRegression(),
    "nearest neighbour": KNeighborsRegressor(1),
    "support vectors": SVR(),
    "Gaussian process": GaussianProcessRegressor(),
    "decision tree": DecisionTreeRegressor(),
    "random forest": RandomForestRegressor(30),
    "network": MLPRegressor(),
}


def main(models=MODELS, questions=None):
    result = ps.implied_prior(models, ps.example_objects(), questions=questions)
    print(result.to_frame().to_string())
    print(result.agreement().round(2).to_string())
    print(f"Wrote {result.save('results') / 'report.html'}")


if __name__ == "__main__":
    main()
