"""What every call to a server shares: the HTTP client, retries, and the line in the log."""
