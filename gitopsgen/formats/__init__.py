"""Text formats that several stages read or write. Nothing here knows what a cluster is."""
