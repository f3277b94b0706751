"""Token ids as a NumPy array file, written and read as a stream."""

import io
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod

from bpelab import kernels
from bpelab.errors import BpeError, os_errors
from bpelab.io.atomic import DraftWriter, Write
from bpelab.io.stream import CHUNK, Stream

_MAGIC = b"\x93NUMPY"
_VERSION = b"\x01\x00"
_FACTS_BYTES = 118  # so that the items start at byte 128
_LONGEST_HEADER = 1 << 14
_BITS_PER_BYTE = 8


def item_bytes(vocab_size: int) -> int:
    """The size of the smallest unsigned type that holds every id."""
    return next(size for size in (1, 2, 4) if vocab_size <= 1 << (_BITS_PER_BYTE * size))


def packed(ids: "array[int]", size: int) -> bytes:
    """The ids as little-endian items of `size` bytes."""
    return kernels.active().pack_ids(ids, size)


def _header(size: int, data_bytes: int) -> bytes:
    """A flat array's header, padded as NumPy pads it: it is as long for any number of items."""
    kind = "|u1" if size == 1 else f"<u{size}"
    facts = f"{{'descr': '{kind}', 'fortran_order': False, 'shape': ({data_bytes // size},), }}"
    text = facts.ljust(_FACTS_BYTES - 1) + "\n"
    return _MAGIC + _VERSION + _FACTS_BYTES.to_bytes(2, "little") + text.encode()


@contextmanager
def writing_array(write: Write, size: int) -> Iterator[Write]:
    """Give a function that takes `packed` ids, and make all that it got one flat array.

    The header comes first and holds the length. In a new file it is filled in at the end. For any
    other output, such as a pipe, the ids wait in a temporary file.
    """
    if isinstance(write, DraftWriter):
        blank = _header(size, 0)
        write(blank)
        yield write
        write.replace_start(_header(size, write.size - len(blank)))
        return
    from tempfile import TemporaryFile

    with os_errors("write", "a temporary file"), TemporaryFile() as waiting:
        yield lambda data: waiting.writelines([data])
        write(_header(size, waiting.tell()))
        waiting.seek(0)
        while data := waiting.read(CHUNK):
            write(data)


def is_array(stream: Stream) -> bool:
    """Whether the stream is an array file. A line of text that is short is not waited beyond."""
    return stream.peek(1) == _MAGIC[:1] and stream.peek(len(_MAGIC)) == _MAGIC


class ArrayReader:
    """Reads an array of whole numbers. A flat one is one row."""

    def __init__(self, stream: Stream) -> None:
        import numpy as np

        self._stream = stream
        head = io.BytesIO(stream.peek(_LONGEST_HEADER))
        try:
            if np.lib.format.read_magic(head) == (1, 0):
                shape, by_column, kind = np.lib.format.read_array_header_1_0(head)
            else:
                shape, by_column, kind = np.lib.format.read_array_header_2_0(head)
        except Exception as error:  # NumPy passes on the errors of Python's parser
            raise BpeError("this array's header is cut off or damaged", stream.name) from error
        if kind.kind not in "iu":
            raise BpeError(f"this array holds {kind.name}, not token ids", stream.name)
        if len(shape) not in (1, 2) or by_column or min(shape) < 0:
            raise BpeError("an array of ids must be flat, or a table in C order", stream.name)
        self.rows = prod(shape[:-1])
        self._row_length = shape[-1]
        self._kind = kind
        self._rest = memoryview(stream.read())[head.tell() :]

    def row(self) -> Iterator[list[int]]:
        """Yield the ids of the next row, some at a time."""
        import numpy as np

        wanted = self._row_length
        while wanted:
            count = min(wanted, len(self._rest) // self._kind.itemsize)
            if count:
                yield np.frombuffer(self._rest, self._kind, count).tolist()
                self._rest = self._rest[count * self._kind.itemsize :]
                wanted -= count
            elif chunk := self._stream.read():
                self._rest = memoryview(bytes(self._rest) + chunk)
            else:
                raise BpeError("this array is cut off", self._stream.name)

    def require_end(self) -> None:
        """Refuse a file that goes on after its array, as two that were joined do."""
        if self._rest or self._stream.read():
            raise BpeError("there is more in this file than its array", self._stream.name)
