"""Find the form of the bundled table, and set a textbook taxonomy beside it."""

import priorscope as ps

things = ps.example_objects()
category = next(iter(things.text))

forms = ps.discover(things, effort="quick", hypotheses={"categories": category}, jobs=1)
print(forms)
print(forms.supported_structure.to_newick())
