"""Find a graph of no fixed form, see how it thins as edges cost more, and predict from it."""

import priorscope as ps

found = ps.discover_graph(ps.example_objects(), effort="quick", jobs=1)
print(found)

for step in found.path:
    print(f"At {step.edge_cost:g} nats an edge: {step.description}")

print(found.to_networkx())
print(ps.induce(found, has=["dog", "cow"]))
