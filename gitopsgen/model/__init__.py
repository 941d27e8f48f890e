"""Frozen types that the stages pass to each other, declaration options, and the lock format. No I/O."""
