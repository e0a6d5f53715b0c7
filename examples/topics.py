"""Plant a tree of topics, recover it from the documents alone, and place unseen documents in it."""

from sklearn.metrics import adjusted_rand_score

from priorscope.topics import TopicHierarchy, sample_corpus, tokenize

corpus = sample_corpus(70, length=300, words=100, seed=3)
seen, unseen = corpus.counts[:60], corpus.counts[60:]

model = TopicHierarchy().fit(seen)
print(model.result_)  # The verdict, and the comparison behind it.
print(model.result_.to_frame())

for level in (1, 2):
    match = adjusted_rand_score(corpus.paths[:60, level], model.paths_[:, level])
    print(f"Level {level} matches the planted tree with an adjusted Rand index of {match:.2f}.")

placed = model.place(unseen)
print(placed.to_frame().round(2))
print(f"Held out: {placed.log_likelihood:.2f} nats a token; without topics, {placed.baseline:.2f}.")

# `fit` takes raw text too, and cuts it like this.
print(tokenize("Crème brûlée, हिन्दी भाषा, 机器学习"))
