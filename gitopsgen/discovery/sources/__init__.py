"""One module or package for each source. Each has `read(options, context)`, which returns paths or cables."""
