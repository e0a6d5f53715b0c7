"""The moves of grids and cylinders.

A line is a row or, if the layout is `turned`, a column. A move gives the lines a new order and the
objects new assignments, and `_propose_layout` works out which edges that changes.
"""

import numpy as np

from priorscope.arrays import Integers
from priorscope.forms.adjacency import Adjacency, members, occupied
from priorscope.forms.moves import Draft, Sites, add_layout, carry, link, propose, unlink, visit
from priorscope.forms.relocations import exchange_members
from priorscope.graphs.local import position
from priorscope.numerics.jit import kernel, lean_subroutine, subroutine

# A new line rarely pays for itself with one cluster on it, unless the line is short.
_LONGEST_LINE_FOR_A_SPLIT = 10
_LONGEST_LINE_BESIDE_HOME = 4
_LONGEST_LINE_ELSEWHERE = 2


@kernel
def propose_on_lattice(graph: Adjacency, sites: Sites, draft: Draft, wraps: bool) -> None:
    both = _lines(graph, 0), _lines(graph, 1)
    for site in range(len(sites.bounds)):
        node, group, near = visit(sites, site, draft)
        if len(group):
            _relocate(graph, draft, both, group, near, wraps)
            continue
        exchange_members(graph, draft, node, near)
        for turned in range(2):
            lines = both[turned]
            line, place = _cell(graph, node, turned)
            if len(lines) > 1 and occupied(graph, node):
                _slide(graph, draft, lines, turned, line, place, wraps)
                # The first occupied node of each line speaks for the whole of it.
                if _next_with(graph, lines[line], True) == place:
                    _squeeze(graph, draft, lines, turned, line, wraps)
                    _reorder(graph, draft, lines, turned, line, near, wraps)


@subroutine
def _relocate(
    graph: Adjacency,
    draft: Draft,
    both: tuple[Integers, Integers],
    group: Integers,
    near: Integers,
    wraps: bool,
) -> None:
    """Move a group to a near node, or to a new line beside one."""
    home, assignments, size = (
        graph.assignments[group[0]],
        graph.assignments.copy(),
        len(graph.bounds),
    )
    splits = len(group) < len(members(graph, home))
    beside_home = _LONGEST_LINE_FOR_A_SPLIT if splits else _LONGEST_LINE_BESIDE_HOME
    for index, node in enumerate(near):
        if splits or node == home:
            carry(graph, draft, group, node)
            propose(draft, 0)
        else:
            _assign(assignments, group, node)
            _propose_layout(graph, draft, both[0], 0, assignments, wraps)
        for turned in range(2 if index < 4 else 0):
            lines, (line, place) = both[turned], _cell(graph, node, turned)
            if lines.shape[1] <= (beside_home if node == home else _LONGEST_LINE_ELSEWHERE):
                _assign(assignments, group, size + place)
                before = lines[line - 1, place] if line else -1
                after = lines[line + 1, place] if line + 1 < len(lines) else -1
                for new, across in ((line, before), (line + 1, after)):
                    if position(near[:index], across) >= 0:
                        continue
                    _propose_layout(
                        graph, draft, _with_line(lines, new, size), turned, assignments, wraps
                    )


@subroutine
def _slide(
    graph: Adjacency, draft: Draft, lines: Integers, turned: int, line: int, place: int, wraps: bool
) -> None:
    """Push the objects at `place` along their line, and others with them as far as a gap."""
    length, cyclic = lines.shape[1], wraps and not turned
    way = np.zeros(length + 1, np.int64)
    for direction in (1, -1):
        reach = length if cyclic else length - place if direction > 0 else place + 1
        for step in range(length + 1):
            way[step] = lines[line, (place + direction * step) % length]
        gap = _next_with(graph, way[:reach], False)
        if 1 < gap < reach or (gap > 2 and cyclic and place == 0):
            assignments = graph.assignments.copy()
            for step in range(gap):
                _assign(assignments, members(graph, way[step]), way[step + 1])
            _propose_layout(graph, draft, lines, turned, assignments, wraps)


@subroutine
def _squeeze(
    graph: Adjacency, draft: Draft, lines: Integers, turned: int, line: int, wraps: bool
) -> None:
    """Empty a line: into the one before it, or by pushing each cluster toward the nearest gap."""
    merged, pushed = graph.assignments.copy(), graph.assignments.copy()
    for place in range(lines.shape[1]):
        _assign(merged, members(graph, lines[line, place]), lines[line - 1, place])
        gap, distance = line - 1 if line else 1, len(lines)
        for other in range(len(lines)):
            if not occupied(graph, lines[other, place]) and abs(other - line) < distance:
                gap, distance = other, abs(other - line)
        direction = 1 if gap > line else -1
        for other in range(line, gap, direction):
            _assign(pushed, members(graph, lines[other, place]), lines[other + direction, place])
    for assignments in (merged, pushed):
        _propose_layout(graph, draft, lines, turned, assignments, wraps)


@subroutine
def _reorder(
    graph: Adjacency,
    draft: Draft,
    lines: Integers,
    turned: int,
    line: int,
    near: Integers,
    wraps: bool,
) -> None:
    """Reverse or rotate the lines from here to another, or mirror all those from here on."""
    count, length, order = len(lines), lines.shape[1], lines.copy()
    for other in range(line, count):
        for place in range(length):
            order[other, place] = lines[other, length - 1 - place]
    _propose_layout(graph, draft, order, turned, graph.assignments, wraps)
    _propose_layout(
        graph, draft, _shifted(lines, 0, count, line, 1), turned, graph.assignments, wraps
    )
    for other in range(count):
        is_near = other in (0, count - 1)
        for node in near:
            is_near |= _cell(graph, node, turned)[0] == other
        start, stop = min(line, other), max(line, other) + 1
        for shift, direction in ((-1, -1), (1, 1), (-1, 1)):
            if is_near and other != line:
                order = _shifted(lines, start, stop, shift, direction)
                _propose_layout(graph, draft, order, turned, graph.assignments, wraps)


@subroutine
def _propose_layout(
    graph: Adjacency, draft: Draft, lines: Integers, turned: int, assignments: Integers, wraps: bool
) -> None:
    """Propose these lines and assignments, with any line that is left empty closed up."""
    layout = _without_empty_lines(lines, turned, assignments, 2 * len(graph.bounds))
    first, size, (rows, columns) = len(assignments), len(graph.bounds), layout.shape
    cells = np.full(2 * size, -1)
    for row in range(rows):
        for column in range(columns):
            cells[layout[row, column]] = row * columns + column
    same = columns == graph.columns
    for member in range(first):
        same &= cells[assignments[member]] == graph.assignments[member] - first
    if same:
        return
    for member in range(first):
        if assignments[member] != graph.assignments[member]:
            unlink(draft, member, graph.assignments[member])
            link(draft, member, assignments[member])
    for a in range(first, size):
        for b in graph.adjacent[graph.bounds[a, 1] : graph.bounds[a, 2]]:
            if a < b and not _are_linked(cells[a], cells[b], columns, wraps):
                unlink(draft, a, b)
    for row in range(rows):
        for column in range(columns):
            a, closing = layout[row, column], layout[row, 0] if wraps and columns > 2 else -1
            below = layout[row + 1, column] if row + 1 < rows else -1
            beside = layout[row, column + 1] if column + 1 < columns else closing
            for b in (below, beside):
                if b >= 0 and (
                    max(a, b) >= size or not _are_linked(a - first, b - first, graph.columns, wraps)
                ):
                    link(draft, a, b)
    if propose(draft, 0):
        add_layout(draft, layout)


@lean_subroutine
def _are_linked(a: int, b: int, columns: int, wraps: bool) -> bool:
    """Of two cells, counted row by row. A negative one is not there."""
    a, b = min(a, b), max(a, b)
    along = b - a == 1 or (wraps and b - a == columns - 1)
    return a >= 0 and (b - a == columns or (along and a // columns == b // columns))


@subroutine
def _without_empty_lines(
    lines: Integers, turned: int, assignments: Integers, most: int
) -> Integers:
    """The layout in its own orientation, even if `lines` is `turned`."""
    held = np.zeros(most, np.bool_)
    for node in assignments:
        held[node] = True
    numbers = np.zeros((2, max(lines.shape[0], lines.shape[1]) + 1), np.int64)
    for line in range(len(lines)):
        for place in range(lines.shape[1]):
            if held[lines[line, place]]:
                numbers[0, line + 1] = numbers[1, place + 1] = 1
    for axis in range(2):
        for index in range(1, numbers.shape[1]):
            numbers[axis, index] += numbers[axis, index - 1]
    layout = np.zeros((numbers[turned, -1], numbers[1 - turned, -1]), np.int64)
    for line in range(len(lines)):
        for place in range(lines.shape[1]):
            cell = numbers[0, line], numbers[1, place]
            if numbers[0, line + 1] > cell[0] and numbers[1, place + 1] > cell[1]:
                layout[cell[turned], cell[1 - turned]] = lines[line, place]
    return layout


@subroutine
def _lines(graph: Adjacency, turned: int) -> Integers:
    shape = len(graph.walk) // graph.columns, graph.columns
    lines = np.zeros((shape[turned], shape[1 - turned]), np.int64)
    for node in range(len(graph.assignments), len(graph.bounds)):
        lines[_cell(graph, node, turned)] = node
    return lines


@subroutine
def _with_line(lines: Integers, new: int, first_node: int) -> Integers:
    longer = np.zeros((len(lines) + 1, lines.shape[1]), np.int64)
    for line in range(len(longer)):
        for place in range(lines.shape[1]):
            old = lines[line - (line >= new), place]
            longer[line, place] = first_node + place if line == new else old
    return longer


@subroutine
def _shifted(lines: Integers, start: int, stop: int, shift: int, direction: int) -> Integers:
    """The lines from `start` to `stop` taken as a cycle, from the `shift`th in `direction`."""
    order = lines.copy()
    for step in range(stop - start):
        source = start + (shift + direction * step) % (stop - start)
        for place in range(lines.shape[1]):
            order[start + step, place] = lines[source, place]
    return order


@lean_subroutine
def _cell(graph: Adjacency, node: int, turned: int) -> tuple[int, int]:
    """A node's line, and its place in that."""
    row, column = divmod(node - len(graph.assignments), graph.columns)
    return (column, row) if turned else (row, column)


@lean_subroutine
def _next_with(graph: Adjacency, nodes: Integers, objects: bool) -> int:
    """The place of the first node that has objects, or that has none; past the end if none does."""
    for place in range(len(nodes)):
        if occupied(graph, nodes[place]) == objects:
            return place
    return len(nodes)


@lean_subroutine
def _assign(assignments: Integers, group: Integers, node: int) -> None:
    for member in group:
        assignments[member] = node
