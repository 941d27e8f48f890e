"""The jobs of the commands other than `plan` and `reconcile`, built on the same pipeline."""
