"""Keeps the network topology of GPU clusters in Git.

The public Python API is `gitopsgen.reconcile` and `gitopsgen.errors`. Every other module may change.
"""
