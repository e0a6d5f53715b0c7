"""Long lists. `assigning` gives their columns roles, and `building` makes matrices of them."""
