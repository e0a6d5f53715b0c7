"""What does this learner assume, and how much structure do these data support?"""

from importlib import import_module
from typing import Any

from priorscope.errors import InputError, PriorscopeWarning
from priorscope.version import __version__

# Names load on first use: importing Numba or pandas alone takes most of a second.
_HOMES = {
    "EvidenceClassifier": "evidence.classifier",
    "EvidenceRegressor": "evidence.regressor",
    "FiniteMixture": "mixtures.finite",
    "InfiniteMixture": "mixtures.infinite",
    "TopicHierarchy": "topics.hierarchy",
    "compare": "measure.compare",
    "discover": "forms.discovery",
    "discover_relations": "relations.discovery",
    "discover_graph": "forms.sparse.discovery",
    "example_objects": "io.example",
    "implied_prior": "implied.measure",
    "induce": "induction.predict",
    "load": "storage.saved",
    "measure_bias": "measure.bias",
    "measure_layers": "measure.layers",
    "read_answers": "io.answers",
    "read_documents": "io.documents",
    "read_objects": "io.objects",
    "read_records": "io.records",
    "read_relations": "io.relations",
    "run_study": "study.run",
    "run_sweep": "study.sweep",
    "train_network": "learners.meta_learning",
    "write_questions": "report.questions",
}

__all__ = ["InputError", "PriorscopeWarning", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'priorscope' has no attribute {name!r}")
    return getattr(import_module(f"priorscope.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
