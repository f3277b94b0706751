"""Vocabularies and dictionaries: `vocabulary.py` reads them, `vocabulary_writer.py` writes them."""
