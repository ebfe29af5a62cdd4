"""Where the data of a sheet begin and end. A line that may be data is data, and is refused if it cannot be read."""

import re
from dataclasses import dataclass
from itertools import pairwise

from exactgen.formats import words
from exactgen.formats.readings import listed
from exactgen.formats.words import is_number, is_word
from exactgen.kernel.errors import BadInput
from exactgen.kernel.records import shown
from exactgen.kernel.words import counted

Row = tuple[str, ...]
_is_titled = re.compile(r"\b[0-9]+\b|:").search


def trimmed(row: Row) -> list[str]:
    cells = list(map(str.strip, row))
    while cells and not cells[-1]:
        cells.pop()
    return cells


@dataclass
class Page:
    """The rows that are not empty, and their line numbers."""

    path: str
    separator: str
    rows: list[Row]
    lines: list[int]

    def cells(self, k: int) -> list[str]:
        return trimmed(self.rows[k])

    def touches_next(self, k: int) -> bool:
        return k >= 0 and self.lines[k] + 1 == self.lines[k + 1]

    def refusal(self, k: int, reason: str) -> BadInput:
        return BadInput(f"{self.path}, line {self.lines[k]}: {reason}")


def _is_footnote(page: Page, k: int) -> bool:
    cells = page.cells(k)
    text, has_number = " ".join(cells).strip(), any(map(is_number, cells))
    if words.is_note(text):
        return True
    if not is_word(text) or words.is_total(cells[0]):
        return False
    if page.separator == " " and has_number:
        return not page.touches_next(k - 1) and is_word(cells[0]) and is_number(page.cells(k - 1)[0]) is not None
    if has_number or (page.separator != " " and sum(map(bool, cells)) > 1):
        return False
    may_be_a_label = len(page.rows[k]) > 1 and page.separator != " " and is_word(page.cells(k - 1)[0])
    is_apart = not page.touches_next(k - 1) and (" " in text or len(page.cells(k - 1)) > 1)
    return ": " in text or is_apart or (len(text.split()) > 2 and not may_be_a_label)


class Layout:
    """Rows `top` to `end` are data. They are recognised by their likeness to the last row with a number."""

    def __init__(self, page: Page) -> None:
        self.page, self.end = page, len(page.rows)
        self.names: list[str] = []
        self.header: list[int] = []
        while self.end > 1 and _is_footnote(page, self.end - 1):
            self.end -= 1
        model = next((cells for k in range(self.end)[::-1] if any(map(is_number, cells := page.cells(k)))), None)
        if model is None:
            self.end, self.top, self.header, self.names = len(page.rows), 1, [0], page.cells(0)
            return
        self.width, self.numeric = len(model), [k for k, cell in enumerate(model) if is_number(cell)]
        self.has_labels = any(map(is_word, model))
        self.top = next(k for k in range(self.end) if self._is_numbers(page.cells(k)))
        while self.top and self._may_be_data(self.top - 1):
            self.top -= 1
        if self.top and self._is_names(self.top - 1):
            self._take_header(self.top - 1)
        elif self.top + 1 < self.end and self._is_numbered_header(self.top):
            self._take_header(self.top)
            self.top += 1
        elif page.touches_next(self.top - 1):
            self._check_title(self.top - 1)

    def _is_numbers(self, cells: list[str]) -> bool:
        fits = len(cells) > self.numeric[-1] and all(is_number(cells[k]) for k in self.numeric)
        return fits or not any(map(is_word, cells))

    def _names_of(self, k: int) -> list[str]:
        """R leaves out the name of a first column of labels."""
        cells = self.page.cells(k)
        is_short = len(cells) == len(self.page.rows[k]) == self.width - 1 and self.numeric == list(range(1, self.width))
        return ["", *cells] if is_short and not _is_titled(" ".join(cells)) else cells

    def _is_names(self, k: int) -> bool:
        cells = self._names_of(k)
        above = [cells[column] for column in self.numeric if column < len(cells)]
        are_years = all(words.is_year(cell) for cell in cells if is_number(cell)) and not is_number(cells[0])
        fits = len(cells) == self.width or (
            self.page.separator != " " and self.width < len(cells) <= len(self.page.rows[self.top])
        )
        return fits and are_years and any(map(is_word, above))

    def _is_units(self, k: int) -> bool:
        cells = [cell for cell in self.page.cells(k) if cell not in ("", "-")]
        return self.page.touches_next(k - 1) and self._is_names(k - 1) and all(map(words.is_unit, cells))

    def _may_be_data(self, k: int) -> bool:
        """For a row with a word in it, just above the data."""
        page, cells = self.page, self.page.cells(k)
        follows_names = page.touches_next(k - 1) and self._is_names(k - 1)
        if self._is_names(k):
            if not follows_names or self._is_units(k) or any(map(words.is_usual_name, cells)):
                return False
            above = " ".join(page.cells(k - 1))
            is_title = _is_titled(above) or (self.width == 1 and " " in above)
            return not is_title and (self.has_labels or self.width == 1 or len(set(cells)) < len(cells))
        if not any(map(is_number, cells)):
            is_label = self.has_labels and page.separator != " " and len(page.rows[k]) >= self.width
            is_lone = sum(map(bool, cells)) == 1 and len(" ".join(cells).split()) < 3 and not _is_titled(cells[0])
            return (follows_names and page.touches_next(k)) or (is_label and is_lone and page.touches_next(k))
        is_like = (
            len(cells) == self.width or self.has_labels or bool(is_number(cells[0]) and not words.is_year(cells[0]))
        )
        return follows_names or (is_like and page.touches_next(k)) or (is_like and page.separator != " ")

    def _take_header(self, k: int) -> None:
        self.header, self.names = [k], self._names_of(k)
        if self._is_units(k):
            pairs = zip(self._names_of(k - 1), self.names, strict=False)
            self.names = [f"{name} ({unit.strip('()[]')})" if unit.strip("-") else name for name, unit in pairs]
            self.header = [k - 1, k]

    def _is_numbered_header(self, k: int) -> bool:
        """`,0,1` as pandas writes it, or `region,2020,2021`."""
        cells, below = self.page.cells(k), self.page.cells(k + 1)
        corner, rest = cells[0], cells[1:]
        if len(cells) != self.width:
            return False
        is_labelled = self.numeric[0] > 0
        if rest and (words.is_unnamed(corner) or words.is_index(corner) or words.is_id(corner)) and below[0]:
            if words.counts(rest) and (len(rest) > 1 or rest[0] == "0" or corner):
                return True
            if is_labelled and not corner:
                return True
        numbers = [cells[column] for column in self.numeric]
        if not all(cell.isdecimal() and len(cell) < 10 for cell in numbers):
            return False
        steps = {int(b) - int(a) for a, b in pairwise(numbers)}
        if is_labelled and words.is_usual_name(corner) and len(corner) > 1 and len(steps) == 1:
            return True
        near = [cell for cell in below if cell.isdecimal() and len(cell) == 4 and cell[0] in "12"]
        if all(map(words.is_year, numbers)) and not near:
            if is_labelled and steps in ({1}, {-1}, {5}, {10}):
                return True
            if is_labelled or steps == {1}:
                raise self.page.refusal(
                    k, "this may be a header of years, or data: put a letter in each name, or a header above the data"
                )
        if self._stands_out(k, list(map(int, numbers))):
            raise self.page.refusal(
                k,
                f"{listed(numbers)} may be a header or data; if it is a header, remove it or put a letter in each "
                f"name, and if it is data, write {numbers[0]}.0",
            )
        return False

    def _stands_out(self, k: int, numbers: list[int]) -> bool:
        """Are these whole numbers evenly spaced, like numbered columns, and unlike the rows below?"""
        steps = {b - a for a, b in pairwise(numbers)}
        is_from_zero = numbers == list(range(len(numbers))) and len(numbers) > self.has_labels
        if not (is_from_zero or (len(steps) == 1 and min(steps) > 0 and len(numbers) > 2 - self.has_labels)):
            return False
        rows = [self.page.cells(row) for row in range(k + 1, min(self.end, k + 40))]
        rows = [[row[column] for column in self.numeric if column < len(row)] for row in rows]
        if not any(cell.lstrip("+-").isdecimal() for row in rows for cell in row):
            return True
        if not all(cell.isdecimal() and len(cell) < 10 for cell in rows[0]):
            return False
        is_even_too = len({int(b) - int(a) for a, b in pairwise(rows[0])}) == 1
        is_long = len(numbers) > 3 if is_from_zero else self.has_labels and len(numbers) > 2 and steps != {1}
        return is_long and not is_even_too

    def _check_title(self, k: int) -> None:
        """A line of too few or too many names is no title."""
        page, cells = self.page, [cell for cell in self.page.cells(k) if cell]
        body = [page.cells(row) for row in range(self.top, min(self.end, self.top + 1000))]
        if len(cells) == self.width - 1 and len(body) > 2 and words.counts([row[0] for row in body]):
            raise page.refusal(
                k,
                "the first column counts the rows and has no name, so it may be an index or data; "
                "give every column a name, and call an index `index`",
            )
        if page.separator == " " or _is_titled(" ".join(cells)):
            return
        is_split = page.separator == "," and len(page.rows[k]) == 1 and self.width == 2 and len(cells[0].split()) < 5
        if is_split and all(re.fullmatch(r"[+-]?[0-9]+(,[0-9]+)?", ",".join(row)) for row in body):
            raise page.refusal(
                k,
                f"{shown(cells[0])} may name one column with decimal commas, or be a title above two; "
                "use decimal points for one column, or name both",
            )
        if len(cells) > 1 and not any(" " in cell for cell in cells):
            raise page.refusal(
                k,
                f"the header has {len(cells)} names, but the rows have {counted(self.width, 'cell')}: "
                "name every column, use decimal points, and start a title with #",
            )
