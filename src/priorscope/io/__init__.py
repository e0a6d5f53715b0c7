"""Reading users' files, and saving and loading results."""
