"""File formats: merge tables and vocabularies. To add one, see `codes_files.py`."""
