"""File formats.

codes_files, codes_writer, pipeline_files   the ways in and out, for a file of any format
model_folders, hub                          finding the file in a model's folder, or on the Hub
merge_list*, merge_rows                     plain lists of merges, such as subword-nmt's codes
tokenizers/, writers/, conversion/          tokenisers with ids: read, written, and converted
vocabularies/                               vocabularies and a model's dictionary
records/                                    corpora that are not plain text

To add a format of merge table:

1. Write a module with a reader, `(Stream) -> Codes`, and perhaps a writer (see `registry.Writer`).
2. Add a row to `registry.CODES_FORMATS`. `--codes-format`, `convert --to` and the workbench follow.
3. If it can be told from its content, give it a `Kind`, a place in `TABLES` and a test in `sniff`.
"""
