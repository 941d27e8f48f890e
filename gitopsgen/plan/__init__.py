"""What a run changes, as one value, with its guards and its views."""
