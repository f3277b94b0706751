"""Corpora that are made of records: JSON Lines, Parquet, CSV and TSV, TMX, WMT's files, archives.

From the top down, each module uses only those below it:

text                                   the records' text as a stream, for passes that work on words
reading                                from a stream and a field to its records
archives, detection                    the files in an archive; which reader a file needs
jsonl, parquet, tables, sgm, aligned   the readers (`table_layout` and `safe_xml` serve two of them)
fields, lines                          what readers have in common
"""

from bpelab.formats.records.fields import Field, FieldNeeded
from bpelab.formats.records.reading import read_records
from bpelab.io.inputs import PLAIN

__all__ = ["PLAIN", "Field", "FieldNeeded", "read_records"]
