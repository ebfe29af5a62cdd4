"""Tables of numbers, from text or `.npy`."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.formats import values
from exactgen.formats.arrays import parse_npy
from exactgen.formats.bulk import Scaled, from_decimals
from exactgen.formats.files import Location, read_bytes
from exactgen.formats.sheets import Sheet, read_sheet
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.records import shown

_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+").fullmatch
_SPLIT_DECIMAL = re.compile(r"[+-]?[0-9]+,[0-9]+([eE][+-]?[0-9]+)?").fullmatch


def _check_split_decimals(sheet: Sheet) -> None:
    """One column of decimal commas looks like two columns of integers; zeros in odd places give it away."""
    wholes, parts = sheet.column(0), sheet.column(1)
    if not all(_SPLIT_DECIMAL(f"{whole},{part}") for whole, part in zip(wholes, parts, strict=True)):
        return
    all_below_one = len(wholes) > 1 and set(wholes) == {"0"}
    for row, (whole, part) in enumerate(zip(wholes, parts, strict=True)):
        if whole == "-0" or (len(part) > 1 and (part[0] == "0" or all_below_one)):
            raise BadInput(
                f"{sheet.place(2 * row)}: {shown(f'{whole},{part}')} may be one number with a decimal comma, or two "
                "numbers; use decimal points for one column, or semicolons between two"
            )


def _with_decimal_points(sheet: Sheet) -> list[str]:
    """A comma inside a cell is a decimal comma, unless it could as well separate thousands."""
    if sheet.separator == "," and len(sheet.columns) == 2:
        _check_split_decimals(sheet)
    text = "".join(sheet.cells)
    if "," not in text:
        return sheet.cells
    index = next(index for index, cell in enumerate(sheet.cells) if "," in cell)
    may_be_thousands = sheet.separator != ";" and all(_THOUSANDS(cell) for cell in sheet.cells if "," in cell)
    if may_be_thousands or "." in text:
        raise BadInput(
            f"{sheet.place(index)}: the comma in {shown(sheet.cells[index])} may mark decimals or thousands; "
            "write all numbers with decimal points and without separators of thousands"
        )
    return [cell.replace(",", ".") for cell in sheet.cells]


def _number(sheet: Sheet, index: int, cell: str) -> Q:
    if (number := values.from_text(cell)) is None:
        fault = f"{shown(sheet.cells[index])} is not a finite number" if cell else "the cell is empty"
        raise BadInput(f"{sheet.place(index)}: {fault}")
    return number


def _numbers(sheet: Sheet) -> Scaled:
    cells = _with_decimal_points(sheet)
    numerators, denominator = from_decimals(cells) or values.common_denominator(
        [_number(sheet, index, cell) for index, cell in enumerate(cells)]
    )
    return numerators.reshape(len(sheet.lines), -1), denominator


def _is_npy(path: Location) -> bool:
    return Path(path).suffix.lower() == ".npy"


def read_points(path: Location) -> Scaled:
    """Columns are taken in order, unless they are named x, y and z in another."""
    if _is_npy(path):
        return values.coordinates(parse_npy(read_bytes(path), str(path)))
    sheet = read_sheet(path)
    table, denominator = _numbers(sheet)
    names = [name.lower() for name in sheet.header[sheet.columns.start : sheet.columns.stop]]
    if sorted(names) == list("xyz"[: table.shape[1]]) and len(names) == table.shape[1]:
        table = table[:, np.argsort(names)]
    return table, denominator


def read_masses(path: Location) -> NDArray[Any]:
    """Integers in the proportions of the table."""
    if _is_npy(path):
        return values.masses(parse_npy(read_bytes(path), str(path)))
    sheet = read_sheet(path)
    table, _ = _numbers(sheet)
    if len(negative := np.flatnonzero(table < 0)):
        raise BadInput(f"{sheet.place(int(negative[0]))}: the mass {shown(sheet.cells[negative[0]])} is negative")
    return table
