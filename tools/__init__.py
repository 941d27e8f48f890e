"""What `make generate` runs. It is not installed with gitopsgen."""
