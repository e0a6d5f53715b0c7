"""Read a table as a spreadsheet saved it, and a list of pairs, and see what the reader did."""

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
