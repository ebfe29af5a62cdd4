"""Table files, by their ending: text, gzipped text, `.npy`, `.xlsx` and Parquet."""

import gzip
import io
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from exactgen.formats import frames
from exactgen.formats.arrays import parse_npy
from exactgen.formats.columns import Table
from exactgen.formats.counts import Counts, counts_of, counts_of_table
from exactgen.formats.files import Location, read_bytes
from exactgen.formats.readings import Reading, listed
from exactgen.formats.samples import points_of, points_of_table
from exactgen.formats.sheets import Sheet, page_of, read_sheet
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import MAX_CELLS, MAX_FILE_BYTES, within
from exactgen.runtime.extras import require


def _gzipped(data: bytes, path: str) -> Table:
    try:
        text = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"{path} cannot be unpacked: {error}") from None
    within(len(text), MAX_FILE_BYTES, f"bytes in {path}, unpacked")
    return read_sheet(text, path)


def _workbook(data: bytes, path: str) -> Table:
    """A number is the shortest decimal for its float, as it was typed. A formula stands for its stored result."""
    require("openpyxl", extra="tables")
    import openpyxl

    pages = {}
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        within(size, MAX_FILE_BYTES, f"bytes in {path}, unpacked")
        with warnings.catch_warnings(action="ignore"):
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs record them wrongly
                rows = [tuple("" if cell is None else str(cell) for cell in row) for row in sheet.values]
                width = max(map(len, rows), default=0)
                within(width * sum(map(bool, rows)), 4 * MAX_CELLS, f"cells in {path}")
                if (page := page_of(path, "\t", [row and row + ("",) * (width - len(row)) for row in rows])).rows:
                    pages[sheet.title] = page
    except BadInput:
        raise
    except Exception as error:  # a damaged workbook fails in the zip, XML or cell parser, each in its own way
        raise BadInput(f"{path} is not an .xlsx workbook: {str(error)[:100]}") from None
    if len(pages) != 1:
        raise BadInput(
            f"{path} must have one sheet that is not empty, and has {listed(pages) or 'none'}: save one alone"
        )
    return Sheet(pages.popitem()[1], {})


def _parquet(data: bytes, path: str) -> Table:
    require("pyarrow", extra="tables")
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        within(file.metadata.num_rows, MAX_CELLS, f"rows in {path}")
        within(8 * file.metadata.num_rows * file.metadata.num_columns, MAX_FILE_BYTES, f"bytes in {path}, unpacked")
        table = file.read()
    except (pyarrow.ArrowException, OSError) as error:
        raise BadInput(f"{path} is not a Parquet file: {str(error)[:100]}") from None
    return frames.Frame(path, table.column_names, table.columns, is_file=True)


READERS = {".gz": _gzipped, ".xlsx": _workbook, ".parquet": _parquet, ".pq": _parquet}


def _read(path: Location, has_choice: bool) -> Table | NDArray[Any]:
    data, name, suffix = read_bytes(path), str(path), Path(path).suffix.lower()
    if suffix != ".npy":
        return READERS.get(suffix, read_sheet)(data, name)
    array = parse_npy(data, name)
    if array.dtype.names:
        return frames.frame_of(array, name, is_file=True) or array
    return frames.frame_of_array(array, None, name, is_file=True) if has_choice else array


def read_points(path: Location, columns: Any = None, weights: Any = None) -> Reading:
    table = _read(path, (columns, weights) != (None, None))
    return points_of_table(table, columns, weights) if isinstance(table, Table) else points_of(table)


def read_counts(path: Location, columns: Any = None, weights: Any = None) -> Counts:
    """A table of one row or one column is 1-D."""
    table = _read(path, (columns, weights) != (None, None))
    if isinstance(table, Table):
        return counts_of_table(table, columns, weights)
    masses = counts_of(table).masses
    return Counts(masses.ravel() if masses.ndim == 2 and 1 in masses.shape else masses)
