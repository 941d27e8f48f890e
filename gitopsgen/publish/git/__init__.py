"""The local repository, and its remote."""
