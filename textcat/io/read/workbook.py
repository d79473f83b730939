"""Workbooks (.xlsx, .xls, .ods), read by calamine."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, BinaryIO
from xml.etree import ElementTree

from textcat.errors import InputError
from textcat.io import limits
from textcat.io.read.cells import EXACT_FLOATS, Unknown
from textcat.io.read.columns import listing, matching
from textcat.io.read.delimited import Rows
from textcat.io.read.header import header_row
from textcat.io.read.source import Job, Part, Table
from textcat.io.read.stream import Stream
from textcat.io.read.tables import Grid, library_errors, read_grid
from textcat.notices import some

Position = tuple[int, int]
"""A row and a column, from 0."""
Unknowns = dict[Position, Unknown]
Merges = list[tuple[Position, Position]]

_FORMULA_TAG = re.compile(rb"<(?:\w+:)?f[ >/]")


def read_workbook(stream: Stream, job: Job) -> Part:
    """Read the chosen sheets. Where there are several, a row's number follows its sheet's name."""
    sheets = _chosen_sheets(stream, job)
    parts = [
        read_grid(grid, job._replace(prefix=f"{job.prefix}{name}:") if len(sheets) > 1 else job)
        for name, grid in sheets.items()
    ]
    if not parts:
        return Part([], blank=True)
    batches = chain.from_iterable(part.batches for part in parts)
    return replace(parts[0], batches=batches, labelled=any(part.labelled for part in parts))


def workbook_grids(stream: Stream, job: Job) -> list[Grid]:
    return list(_chosen_sheets(stream, job).values())


def _chosen_sheets(stream: Stream, job: Job) -> dict[str, Grid]:
    """The sheets that --sheet names, else the only visible one that may hold documents."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    grids = {}
    with stream.seekable() as file, library_errors(stream.name, "workbook"):
        archive = _open_archive(file, stream.name)
        book = CalamineWorkbook.from_filelike(file)
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        typed = [_sheet_named(name, book.sheet_names, stream.name) for name in job.options.sheet]
        for name in typed or visible:
            place = f"{stream.name}, sheet {name!r}" if len(book.sheet_names) > 1 else stream.name
            grid = Grid([Rows(1, _rows(book, name, archive))], Table("xlsx"), place, job.options, live=False)
            if grid.sample:
                grids[name] = grid
    return grids if typed else _only_table(grids, job, stream.name)


def _sheet_named(typed: str, names: list[str], place: str) -> str:
    if found := matching(typed, names):
        return names[found[0]]
    raise InputError(f"{place} has no sheet {typed!r} for --sheet; its sheets are {listing(names)}")


def _only_table(grids: dict[str, Grid], job: Job, place: str) -> dict[str, Grid]:
    """Beside a sheet with a header, pass over notes, but not a sheet as wide, which may go on from it."""
    headed = [
        name for name, grid in grids.items() if header_row(grid.sample, grid.fit(job).options) is not None
    ]
    widths = {len(grids[name].sample[0]) for name in headed} - {1}
    names = [name for name in grids if not headed or name in headed or len(grids[name].sample[0]) in widths]
    if len(names) > 1:
        raise InputError(
            f"{place} has several sheets that may hold documents ({some(names, 20)}); "
            "name one with --sheet, and repeat it to read several"
        )
    return {name: grids[name] for name in names}


def _rows(book: Any, name: str, archive: zipfile.ZipFile | None) -> list[list[Any]]:
    """Read a sheet. A cell that is merged down several rows belongs to each that has anything."""
    from python_calamine import CellError

    members = archive.namelist() if archive else []
    sheet = book.get_sheet_by_name(name, load_merged_cells="content.xml" not in members)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row in rows:
        for n, cell in enumerate(row):
            if type(cell) is float and cell.is_integer() and abs(cell) <= EXACT_FLOATS:
                row[n] = int(cell)
            elif type(cell) is CellError:
                row[n] = Unknown(cell.value)
    if archive and "content.xml" in members:
        unknowns, merges = _ods_gaps(archive, name)
    else:
        unknowns = dict(_uncomputed(archive, name)) if archive and "xl/workbook.xml" in members else {}
        merges = sheet.merged_cell_ranges
    _fill_in(rows, unknowns)
    for (top, column), (bottom, _) in merges:
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row) and any(cell != "" for cell in row):
                row[column] = rows[top][column]
    return list(rows)


def _fill_in(rows: list[list[Any]], unknowns: Unknowns) -> None:
    """Put cells where calamine saw none, which may be beyond the last row or column that it gave."""
    if not unknowns:
        return
    width = max(len(rows[0]) if rows else 0, *(column + 1 for _, column in unknowns))
    rows += [[] for _ in range(len(rows), max(unknowns)[0] + 1)]
    for row in filter(None, rows):
        row += [""] * (width - len(row))
    for (number, column), cell in unknowns.items():
        rows[number] = rows[number] or [""] * width
        rows[number][column] = cell


def _uncomputed(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[Position, Unknown]]:
    """Find the formulas of an .xlsx sheet that have no saved result, which calamine reads as empty.

    Libraries that write formulas cannot compute them. They leave the result out, or put 0 and ask for a
    calculation on opening.
    """
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    link = next(
        _attributes(sheet)["id"] for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == name
    )
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    member = target[1:] if target.startswith("/") else f"xl/{target}"
    if not _FORMULA_TAG.search(archive.read(member)):
        return
    stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    number = -1
    for _, row in ElementTree.iterparse(archive.open(member)):
        if _tag(row) != "row":
            continue
        number, column = int(row.get("r", number + 2)) - 1, -1
        for cell in row:
            column = _column_number(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            formula, result = cell.findtext("{*}f"), cell.findtext("{*}v")
            missing = not result and cell.get("t") not in ("str", "inlineStr")
            if formula is not None and (missing or (stale and result == "0")):
                yield (number, column), Unknown(f"={formula}")
        row.clear()


def _ods_gaps(archive: zipfile.ZipFile, name: str) -> tuple[Unknowns, Merges]:
    """Find what calamine does not report of an .ods sheet: errors, uncomputed formulas and merged cells."""
    unknowns: Unknowns = {}
    merges: Merges = []
    number = 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if _tag(element) == "table":
            if _attributes(element).get("name") == name:
                break
            unknowns, merges, number = {}, [], 0
        elif _tag(element) == "table-row":
            column = 0
            for cell in element:
                own = _attributes(cell)
                if "formula" in own and (
                    own.get("value-type") == "error" or not (len(cell) or "value-type" in own)
                ):
                    unknowns[number, column] = Unknown(
                        "".join(cell.itertext()) or "=" + own["formula"].partition("=")[2]
                    )
                if (span := int(own.get("number-rows-spanned", 1))) > 1:
                    merges.append(((number, column), (number + span - 1, column)))
                column += int(own.get("number-columns-repeated", 1))
            number += int(_attributes(element).get("number-rows-repeated", 1))
            element.clear()
    return unknowns, merges


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.attrib.items()}


def _column_number(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789"):
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _open_archive(file: BinaryIO, name: str) -> zipfile.ZipFile | None:
    """Open the zip archive that every workbook but an .xls is, and refuse one that unpacks too large."""
    archive = zipfile.ZipFile(file) if zipfile.is_zipfile(file) else None
    if archive and sum(member.file_size for member in archive.infolist()) > limits.WHOLE_FILE_BYTES:
        raise limits.too_large(f"{name}, unpacked,", limits.WHOLE_FILE_BYTES, "save it as CSV")
    file.seek(0)
    return archive
