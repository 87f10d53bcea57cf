"""Cells that show more than they hold, such as a 7 formatted as `007`. calamine sees only the 7."""

import io
import re
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

Shown = dict[tuple[str, int, int], str]
"""By the sheet's name, and the row and column from 0."""

_PADDING = re.compile(r'((?:"[^"]*"|\\.)*)(00+)(?:;.*)?')
_PADDED = re.compile(r"[^\W\d]*[-_ ]?\d+")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"


def shown_in_xlsx(content: bytes) -> Shown:
    with ZipFile(io.BytesIO(content)) as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    if not re.search(rb'formatCode="[^"]*00[;"]', styles):
        return {}  # openpyxl takes ten times as long as calamine.

    import openpyxl

    shown = {}
    for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True):
        sheet.reset_dimensions()  # Some programs write wrong ones.
        for row, cells in enumerate(sheet.iter_rows()):
            for column, cell in enumerate(cells):
                if text := _padded(cell.value, cell.number_format):
                    shown[sheet.title, row, column] = text
    return shown


def shown_in_xls(content: bytes) -> Shown:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
    spelt = {key: each.format_str for key, each in book.format_map.items()}
    formats = [spelt.get(style.format_key) for style in book.xf_list]
    return {
        (sheet.name, row, column): text
        for sheet in book.sheets()
        for row in range(sheet.nrows)
        for column, cell in enumerate(sheet.row(row))
        if (text := _padded(cell.value, formats[cell.xf_index or 0]))
    }


def shown_in_ods(content: bytes) -> Shown:
    """Each cell comes with its text. So do those merged down, which calamine leaves out of ods."""
    with ZipFile(io.BytesIO(content)) as archive:
        document = fromstring(archive.read("content.xml"))
    shown = {}
    for sheet in document.iter(f"{_TABLE}table"):
        name, row = sheet.get(f"{_TABLE}name", ""), 0
        for cells in sheet.iter(f"{_TABLE}table-row"):
            rows, column = int(cells.get(f"{_TABLE}number-rows-repeated", 1)), 0
            for cell in cells:
                columns = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                spanned = int(cell.get(f"{_TABLE}number-rows-spanned", 1))
                text = "".join(part for p in cell.findall(f"{_TEXT}p") for part in p.itertext())
                value = cell.get(f"{_OFFICE}value", "")
                is_padded = value.isdecimal() and text != value and _PADDED.fullmatch(text)
                if is_padded or (spanned > 1 and f"{_OFFICE}date-value" not in cell.attrib):
                    for down in range(max(rows, spanned)):
                        for across in range(columns):
                            shown[name, row + down, column + across] = text
                column += columns
            row += rows
    return shown


def _padded(value: object, number_format: str | None) -> str | None:
    is_whole = isinstance(value, int | float) and value >= 0 and value % 1 == 0
    if is_whole and (padding := _PADDING.fullmatch(number_format or "")):
        return re.sub(r'["\\]', "", padding[1]) + f"{value:0{len(padding[2])}.0f}"
    return None
