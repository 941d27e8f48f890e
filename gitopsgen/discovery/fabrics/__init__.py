"""Sources that ask a fabric's manager or inventory for its cables."""
