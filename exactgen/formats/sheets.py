"""Finding the block of numbers in a text table: its separator, its headings and its row labels."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import chain, compress, count

from exactgen.formats.files import Location, read_text
from exactgen.kernel.errors import BadInput
from exactgen.kernel.records import shown

INDEX_NAMES = {"", "#", "id", "idx", "index", "no", "no.", "nr", "row", "unnamed: 0"}
_COMMENT = re.compile(r"^[ \t]*#(?!N/A|[A-Z/0]+[!?]|[,;\t]).*", re.MULTILINE)
_MISSING = re.compile(r"[-+−]?(nan|inf|infinity|∞|na|n/a|null|none|true|false|#.+)", re.IGNORECASE).fullmatch
_WORD = re.compile(r"[^\W\d_]{3}|^[^\W\d]").search


@dataclass
class Sheet:
    """The cells of the block, row by row, and where they stand in the file."""

    path: Location
    separator: str
    cells: list[str]
    lines: list[int]
    columns: range
    header: list[str]

    def place(self, index: int) -> str:
        row, column = divmod(index, len(self.columns))
        return f"{self.path}, line {self.lines[row]}, column {self.columns[column] + 1}"

    def column(self, index: int) -> list[str]:
        return self.cells[index :: len(self.columns)]

    def drop_first_column(self) -> None:
        del self.cells[:: len(self.columns)]
        self.columns = self.columns[1:]

    def drop_last_column(self) -> None:
        del self.cells[len(self.columns) - 1 :: len(self.columns)]
        self.columns = self.columns[:-1]


def _is_text(cell: str) -> bool:
    """A name, rather than a number, a mistyped number or a missing one."""
    return cell == "#" or (bool(_WORD(cell)) and not _MISSING(cell))


def _is_remark(cell: str) -> bool:
    return _is_text(cell) and not any(map(str.isdigit, cell))


def _counts(cells: list[str]) -> bool:
    """0, 1, 2, ... or 1, 2, 3, ..."""
    return cells[0] in ("0", "1") and cells == list(map(str, range(int(cells[0]), int(cells[0]) + len(cells))))


def _trimmed(row: tuple[str, ...]) -> list[str]:
    cells = list(map(str.strip, row))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _separator(text: str) -> str:
    """The first of tab, semicolon and comma on the last line with a digit, outside quotes; otherwise spaces."""
    last = max(map(text.rfind, "0123456789"))
    line = text[text.rfind("\n", 0, max(last, 0)) + 1 :].partition("\n")[0]
    bare = re.sub(r'"[^"]*"', "0", line).strip()
    return next((mark for mark in "\t;," if mark in bare), " ")


def _is_heading(row: list[str], width: int) -> bool:
    filled = [cell for cell in row if cell]
    if all(map(_is_text, filled)):
        return True
    if len(row) == width > 1 and row[0].lower() in INDEX_NAMES and _counts(row[1:]):
        return width > 2 or row[1] == "0" or bool(row[0])  # numbered columns, as pandas writes them
    return _is_text(filled[0]) and (len(row) != width or any(map(_is_text, filled[1:])))


def _drop_labels(sheet: Sheet) -> None:
    """Columns of words on the right, empty columns on the left, then one column of row names or row numbers."""
    header, width = sheet.header, len(sheet.columns)
    while len(sheet.columns) > 1 and all(map(_is_remark, sheet.column(len(sheet.columns) - 1))):
        sheet.drop_last_column()
    while len(sheet.columns) > 1 and not any(sheet.column(0)):
        sheet.drop_first_column()
    if len(sheet.columns) == 1:
        return
    first, start = sheet.column(0), sheet.columns[0]
    if all(map(_is_text, first)):
        if first[-1].lower() in ("total", "sum"):
            raise BadInput(f"{sheet.path}, line {sheet.lines[-1]}: remove this row of totals")
        sheet.drop_first_column()
    elif len(header) == width and header[start].lower() in INDEX_NAMES:
        sheet.drop_first_column()
    elif len(header) == width - 1 and len(first) > 2 and _counts(first):
        raise BadInput(
            f"{sheet.path}: the first column counts the rows and has no name, so it may be an index or data; "
            "give every column a name, and call an index `index`"
        )


def _check_numbered_header(sheet: Sheet) -> None:
    width = len(sheet.columns)
    is_numbered = width > 1 and len(sheet.lines) > 5 and sheet.cells[0] == "0" and _counts(sheet.cells[:width])
    if is_numbered and all("." in cell or "," in cell or "e" in cell for cell in sheet.cells[width:]):
        raise BadInput(
            f"{sheet.path}, line {sheet.lines[0]}: 0, 1, ... above decimals may be a header or data; "
            "remove it if it is a header, and write 0.0 if it is data"
        )


def read_sheet(path: Location) -> Sheet:
    text = read_text(path)
    text = _COMMENT.sub("", text) if "#" in text else text
    separator = _separator(text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        # Tuples of strings drop out of the garbage collector's sight; a million lists would keep it busy.
        rows = list(map(tuple, reader))
    except csv.Error as error:
        raise BadInput(f"{path}, line {reader.line_num}: {error}") from None
    lines = list(compress(count(1), map(str.strip, map("".join, rows))))
    width = len(_trimmed(rows[lines[-1] - 1])) if lines else 0
    top = next((k for k, line in enumerate(lines) if not _is_heading(_trimmed(rows[line - 1]), width)), None)
    if top is None:
        found = f"; its last line starts with {shown(rows[lines[-1] - 1][0])}" if lines else ""
        raise BadInput(f"{path} holds no row of numbers{found}")
    header = _trimmed(rows[lines[top - 1] - 1]) if top else []
    lines = lines[top:]
    body = [rows[line - 1] for line in lines]
    width = len(_trimmed(body[0]))
    if separator != " " and width < len(header) <= len(body[0]):
        raise BadInput(f"{path}, line {lines[0]}, column {width + 1}: the cell is empty")
    if set(map(len, body)) != {width}:
        body = [tuple(_trimmed(row)) for row in body]
        for line, row in zip(lines, body, strict=True):
            if len(row) != width:
                raise BadInput(
                    f"{path}, line {line}, column {min(len(row), width) + 1}: the rows differ in length; "
                    f"this one has {len(row)} cell(s), and line {lines[0]} has {width}"
                )
    sheet = Sheet(path, separator, list(map(str.strip, chain.from_iterable(body))), lines, range(width), header)
    _drop_labels(sheet)
    if not header:
        _check_numbered_header(sheet)
    return sheet
