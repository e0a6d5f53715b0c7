"""Where a structure's nodes and names go. Layouts work in points, so names can't collide."""
