"""Topic hierarchies: hierarchical LDA over a nested Chinese restaurant process."""

from priorscope.topics.generate import sample_corpus, sample_paths
from priorscope.topics.hierarchy import TopicHierarchy
from priorscope.topics.placement import Placement
from priorscope.topics.result import TopicTree
from priorscope.topics.tokens import tokenize

__all__ = ["Placement", "TopicHierarchy", "TopicTree", "sample_corpus", "sample_paths", "tokenize"]
