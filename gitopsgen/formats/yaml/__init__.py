"""Reading the YAML that people write, and writing and checking our own."""
