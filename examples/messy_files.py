"""Read a table as a spreadsheet saved it, a list of pairs, and new rows like earlier ones."""

from io import StringIO

import priorscope as ps

SPREADSHEET = """\
Ratings from the spring term;;;;
;;;;
animal;group;size;speed;swims
Horse;mammal;2,5;1,25;no
Seal;mammal;1,75;n/a;yes
Emu;bird;1,5;1,5;no
Newt;amphibian;0,25;0,5;yes
Total;;6;3,25;
"""

PAIRS = """\
from to distance
Oslo Rome 2005
Oslo Paris 1340
Paris Rome 1105
"""

for content in (SPREADSHEET, PAIRS):
    table = ps.read_objects(StringIO(content))
    print(*table.notes, table.to_frame(), sep="\n", end="\n\n")

# Alone, 1.200 and 03/02/2024 are ambiguous. The training file shows what they mean.
training = ps.read_records(StringIO("sold;area;rooms\n25/01/2024;1.439;2,5\n02/02/2024;640;1\n"))
new = ps.read_records(StringIO("sold;area;rooms\n03/02/2024;1.200;2\n"), like=training.choices)
print(*new.notes, new.frame, sep="\n")
