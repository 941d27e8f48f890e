"""Sources that ask a cloud for each instance's path."""
