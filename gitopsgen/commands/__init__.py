"""The work of the commands other than `plan` and `reconcile`."""
