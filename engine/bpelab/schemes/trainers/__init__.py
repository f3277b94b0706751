"""Trainers: how each family's own tool learns a tokeniser with ids from raw text."""
