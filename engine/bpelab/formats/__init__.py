"""File formats: merge tables and vocabularies.

To add a format of merge table:

1. Write a module with a reader, `(Stream) -> Codes`, and perhaps a writer (see `registry.Writer`).
2. Add a row to `registry.CODES_FORMATS`. `--codes-format`, `convert --to` and the workbench follow.
3. If it can be told from its content, give it a `Kind`, a place in `TABLES` and a test in `sniff`.

Vocabularies are read in `vocabulary.py`, and written in `vocabulary_writer.py`.
"""
