"""The repository: its work tree, its commits, and its forge."""
