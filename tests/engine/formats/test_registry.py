"""Every row of the registry names functions that exist, and agrees with `sniff`."""

import pytest

from bpelab.formats.registry import CODES_FORMATS
from bpelab.formats.sniff import TABLES


@pytest.mark.parametrize("format", CODES_FORMATS, ids=lambda format: format.name)
def test_a_formats_functions_load(format):
    assert callable(format.load_reader())
    assert callable(format.load_writer()) == (format.writer is not None)


def test_the_kinds_of_merge_table_are_those_that_have_a_reader():
    assert {format.kind for format in CODES_FORMATS} - {None} == set(TABLES)
