"""A table in text or in a spreadsheet: its separator, its comments, and its cells as exact numbers."""

import csv
import io
import re
from collections.abc import Hashable
from contextlib import suppress
from itertools import chain, compress, count

import numpy as np

from exactgen.formats import values, words
from exactgen.formats.bulk import Decimals, Scaled, from_decimals, parse_decimals
from exactgen.formats.columns import Table
from exactgen.formats.headings import Layout, Page, Row, trimmed
from exactgen.formats.words import is_number, is_word
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import MAX_CELLS, within
from exactgen.kernel.records import shown
from exactgen.kernel.words import counted

HEAD_LINES = 40  # these settle the layout of a long table of plain decimals
_DECLARED = re.compile(r'"?sep=([,;\t|])"?[,;\t]*$', re.IGNORECASE | re.MULTILINE).match
_COMMENT = re.compile(r"^[ \t]*#(?!N/A|[A-Z/0]+[!?]|[,;\t]).*", re.MULTILINE)
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([,.][0-9]{3})+").fullmatch
_SPLIT_DECIMAL = re.compile(r"[+-]?[0-9]+,[0-9]+([eE][+-]?[0-9]+)?").fullmatch
_ODD_ZERO = re.compile(rb",0[0-9]").search


class Sheet(Table):
    def __init__(self, page: Page, comments: dict[int, str]) -> None:
        if not page.rows:
            raise BadInput(f"{page.path} holds no row of numbers")
        layout = Layout(page)
        self.separator, self.lines = page.separator, page.lines[layout.top : layout.end]
        if not self.lines:
            raise BadInput(f"{page.path} holds no row of numbers; its last line starts with {shown(page.rows[-1][0])}")
        self.bulk: Decimals | None = None
        self.cells = self._columns(page.path, page.rows[layout.top : layout.end], len(layout.names))
        names = layout.names + [""] * (len(self.cells) - len(layout.names)) if layout.names else []
        super().__init__(page.path, len(self.lines), len(self.cells), names, is_file=True)
        self.blank = {k for k, cells in enumerate(self.cells) if not any(cells) and not (names and names[k])}
        if not names and (filled := set(range(self.width)) - self.blank):
            self.blank -= set(range(min(filled), max(filled)))  # a gap between unnamed columns is missing data
        self.texts = {
            k for k, cells in enumerate(self.cells) if not any(map(is_number, cells)) and any(map(is_word, cells))
        }
        others = [k for k in range(layout.top) if k not in layout.header] + list(range(layout.end, len(page.rows)))
        self.skipped = sorted([page.lines[k] for k in others] + list(comments))
        above = [cell.strip() for cell in _split(comments.get(self.lines[0] - 1, "").strip("# \t"), page.separator)]
        if not names and len(above) == self.width > 1 and all(map(is_word, above)):
            self.commented_names = above  # as numpy.savetxt writes a header

    def _columns(self, path: str, body: list[Row], named: int) -> list[list[str]]:
        width = len(body[0])
        if self.separator == " " or set(map(len, body)) != {width}:
            width = max(len(trimmed(body[0])), min(named, width) if self.separator != " " else 0)
        if set(map(len, body)) != {width}:
            for line, row in zip(self.lines, body, strict=True):
                if len(row) != width and (len(row) < width or len(trimmed(row)) > width):
                    raise BadInput(
                        f"{path}, line {line}, column {min(len(row), width) + 1}: the rows differ in length; this one "
                        f"has {counted(len(trimmed(row)), 'cell')}, and line {self.lines[0]} has {width}. "
                        "Use decimal points, "
                        "quote a label that holds the separator, and start a remark with #"
                    )
            body = [row[:width] for row in body]
        cells = list(map(str.strip, chain.from_iterable(body)))
        return [cells[k::width] for k in range(width)]

    def place(self, row: int, column: int | None = None) -> str:
        line = self.lines[row] if self.bulk is None else self.lines[0] + row
        return f"{self.source}, line {line}" + ("" if column is None else f", column {column + 1}")

    def labels(self, column: int) -> list[Hashable]:
        return list(self.cells[column]) if column in self.texts else super().labels(column)

    def row_names(self) -> list[str]:
        first = next((cells for k, cells in enumerate(self.cells) if k not in self.blank), [])
        return [] if self.bulk is not None or (first and is_number(first[-1])) else first

    def written(self, row: int, column: int) -> str:
        return self.cells[column][row] if row < len(self.lines) else super().written(row, column)

    def _check_split_decimals(self) -> None:
        """One column of decimal commas looks like two columns of integers; zeros in odd places give it away."""
        wholes, parts = self.cells
        if not all(_SPLIT_DECIMAL(f"{whole},{part}") for whole, part in zip(wholes, parts, strict=True)):
            return
        all_below_one = len(wholes) > 1 and set(wholes) == {"0"}
        for row, (whole, part) in enumerate(zip(wholes, parts, strict=True)):
            if whole == "-0" or (len(part) > 1 and (part[0] == "0" or all_below_one)):
                raise BadInput(
                    f"{self.place(row, 0)}: {shown(f'{whole},{part}')} may be one number with a decimal comma, or two "
                    "numbers; use decimal points for one column, or semicolons between two"
                )

    def _with_decimal_points(self, cells: list[str], chosen: list[int]) -> list[str]:
        """A comma inside a cell is a decimal comma, unless it, or a point among semicolons, may separate thousands."""
        text = "".join(cells)
        mark = "," if "," in text else "." if self.separator == ";" and "." in text else None
        if mark is None:
            return cells
        may_be_thousands = (mark == ".") == (self.separator == ";") and all(_THOUSANDS(c) for c in cells if mark in c)
        if may_be_thousands or (mark == "," and "." in text):
            index = next(index for index, cell in enumerate(cells) if mark in cell)
            column, row = divmod(index, len(self.lines))
            name = "comma" if mark == "," else "point"
            raise BadInput(
                f"{self.place(row, chosen[column])}: the {name} in {shown(cells[index])} may mark decimals or "
                "thousands; write numbers with decimal points and no separators of thousands, with commas between them"
            )
        return [cell.replace(",", ".") for cell in cells] if mark == "," else cells

    def _number(self, cell: str, row: int, column: int) -> Q:
        if (number := values.from_text(words.TRUTHS.get(cell.lower(), cell))) is not None:
            return number
        fault = f"{shown(self.cells[column][row])} is not a finite number" if cell else "the cell is empty"
        title = ", start a title with #" * (row == 0)
        raise BadInput(f"{self.place(row, column)}: {fault}; correct it{title}, or choose other --columns")

    def numbers(self, chosen: list[int]) -> Scaled:
        if self.bulk is not None:
            return self.bulk.columns(chosen).scaled()
        if self.separator == "," and self.width == 2 and len(self.names) != 2:
            self._check_split_decimals()
        rows = len(self.lines)
        cells = self._with_decimal_points(list(chain.from_iterable(self.cells[k] for k in chosen)), chosen)
        numerators, denominator = from_decimals(cells) or values.common_denominator(
            [self._number(cell, index % rows, chosen[index // rows]) for index, cell in enumerate(cells)]
        )
        return np.ascontiguousarray(numerators.reshape(len(chosen), rows).T), denominator


def _split(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else line.split(separator)


def _last_data_line(text: str) -> tuple[str, list[str]] | None:
    """Its separator and cells: the first of tab, semicolon and comma outside quotes, or else spaces."""
    prose = None
    for line in reversed(text.rstrip().rsplit("\n", 200)[-200:]):
        bare = re.sub(r'"([^"]*)"', lambda match: "0" if is_number(match[1].strip()) else "a", line).strip(" ")
        separator = next((mark for mark in "\t;," if mark in bare.strip()), " " if len(bare.split()) > 1 else ",")
        cells = [cell.strip() for cell in _split(bare, separator)]
        if any(map(is_number, cells)) and not words.is_note(bare):
            if separator != " " or is_number(cells[0]) or not is_word(cells[0]):
                return separator, cells
            prose = prose or (separator, cells)
    return prose


def page_of(path: str, separator: str, rows: list[Row]) -> Page:
    is_filled = list(map(str.strip, map("".join, rows)))
    return Page(path, separator, list(compress(rows, is_filled)), list(compress(count(1), is_filled)))


def _sheet(text: str, path: str) -> Sheet:
    declared = _DECLARED(text)
    text = text[declared.end() :] if declared else text
    bare = _COMMENT.sub("", text) if "#" in text else text
    separator, cells = _last_data_line(bare) or _last_data_line(text) or ("", [""])
    separator = declared[1] if declared else separator or next((mark for mark in "\t;" if mark in bare), ",")
    comments = {}
    if len(bare) < len(text):
        lines = text.split("\n")
        for k, line in enumerate(lines):
            if _COMMENT.match(line):  # among rows that start with a label, #2 or #00ff00 is one more label
                is_label = not is_number(cells[0]) and line.lstrip()[1:2].strip("# ")
                if not (is_label and any(is_number(cell.strip('" ')) for cell in _split(line, separator)[1:])):
                    comments[k + 1], lines[k] = line, ""
        text = "\n".join(lines)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        # Tuples of strings drop out of the garbage collector's sight; a million lists would keep it busy.
        rows = list(map(tuple, reader))
    except csv.Error as error:
        raise BadInput(f"{path}, line {reader.line_num}: {error}") from None
    sheet = Sheet(page_of(path, separator, rows), comments)
    if sheet.width == 1 and (quoted := re.search(r'^""$', text, re.MULTILINE)):  # how a lone missing value is written
        number = text.count("\n", 0, quoted.start()) + 1
        if number > 1:
            raise BadInput(f"{path}, line {number}, column 1: the cell is empty; fill it or remove the line")
    return sheet


def _in_bulk(head: Sheet, body: bytes) -> Decimals | None:
    """All rows, if they are plain decimals, and the rest gives no cause for doubt that the first ones did not."""
    separator = head.separator.encode()
    if b" " in body:
        characters = np.frombuffer(b"\n" + body, np.uint8)
        follows_gap = (characters[:-1] <= 32) | (characters[:-1] == separator[0])
        body = characters[1:][(characters[1:] != 32) | ~follows_gap].tobytes().replace(b" \n", b"\n")
    if b"." not in body:
        if separator != b"," and any("," in cell for cells in head.cells for cell in cells):
            body = body.replace(b",", b".")
        elif separator == b"," and head.width == 2 and (b"-0," in body or _ODD_ZERO(body)):
            return None
    elif separator == b";" and not any("." in cell for cells in head.cells for cell in cells):
        return None
    return parse_decimals(body, head.separator, head.width)


def read_sheet(data: bytes, path: str) -> Sheet:
    """Bytes that are not UTF-8 can only spoil a label, never a number."""
    if b"\0" in data:
        raise BadInput(f"{path} is not UTF-8 text: save it again as CSV in UTF-8")
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
    *top, rest = data.split(b"\n", HEAD_LINES)
    head = None
    if rest and len(top) == HEAD_LINES:
        with suppress(BadInput):
            head = _sheet(b"\n".join(top).decode("utf-8-sig", "replace"), path)
    start = head.lines[0] - 1 if head else len(top)
    body = data[sum(map(len, top[:start])) + start :].rstrip() + b"\n"
    if len(body) > MAX_CELLS:
        is_end = np.frombuffer(body, np.uint8) == 10
        within(int(np.count_nonzero(is_end[1:] > is_end[:-1])) - body.count(b"\n#"), MAX_CELLS, f"rows in {path}")
    if head and not head.texts:
        with suppress(BadInput):
            head.numbers(list(range(head.width)))
            if (bulk := _in_bulk(head, body)) is not None:
                head.bulk, head.rows = bulk, len(bulk.exponents)
                return head
    return _sheet(data.decode("utf-8-sig", "replace"), path)
