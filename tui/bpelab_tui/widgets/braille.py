"""A line through some points, drawn with braille dots: two across and four down in each cell."""

from collections.abc import Sequence
from itertools import pairwise

_BLANK = 0x2800
_ACROSS = 2
_DOWN = 4
# The bit of each dot in a braille character, by its row and column.
_DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))

Cell = tuple[int, int]  # its row from the top, and its column


def braille_line(points: Sequence[tuple[float, float]], width: int, height: int) -> dict[Cell, str]:
    """The cells of a line through points from (0, 0) at the bottom left to (1, 1) at the top right.

    Both ends lie in the middle of a cell, where the axes' ticks are. What lies outside is left out.
    """
    dots = [
        ((x * (width - 1) + 0.5) * _ACROSS, ((1 - y) * (height - 1) + 0.5) * _DOWN)
        for x, y in points
    ]
    bits: dict[Cell, int] = {}
    for (x0, y0), (x1, y1) in pairwise([*dots[:1], *dots]):
        steps = min(int(max(abs(x1 - x0), abs(y1 - y0))) + 1, 4 * _DOWN * (width + height))
        for step in range(steps + 1):
            column, across = divmod(int((x0 + (x1 - x0) * step / steps) // 1), _ACROSS)
            row, down = divmod(int((y0 + (y1 - y0) * step / steps) // 1), _DOWN)
            if 0 <= row < height and 0 <= column < width:
                bits[row, column] = bits.get((row, column), 0) | _DOT_BITS[down][across]
    return {cell: chr(_BLANK + pattern) for cell, pattern in bits.items()}
