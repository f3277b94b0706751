"""Passes over whole files: counting, segmenting and restoring, on threads or on a cluster."""
