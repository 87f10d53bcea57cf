"""Rows saved as each kind of workbook. A `Padded` number is formatted with leading zeros."""

import io
from datetime import date
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import xlwt


class Padded(int):
    pass


def xlsx(rows, merged_down=()):
    workbook = openpyxl.Workbook()
    for row, column, value in _cells(rows):
        cell = workbook.active.cell(row + 1, column + 1, value)
        if isinstance(value, Padded):
            cell.number_format = "000"
    for row, column in merged_down:
        workbook.active.merge_cells(None, row + 1, column + 1, row + 2, column + 1)
    return _saved(workbook)


def several_sheets(*sheets):
    workbook = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    return _saved(workbook)


def xls(rows, merged_down=()):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Cohort")
    formats = {Padded: "000", date: "DD/MM/YYYY"}
    for row, column, value in _cells(rows):
        style = xlwt.easyxf(num_format_str=formats.get(type(value), "General"))
        sheet.write_merge(row, row + ((row, column) in merged_down), column, column, value, style)
    return _saved(workbook)


def ods(rows, merged_down=()):
    def cell(row, column, value):
        if value is None:
            covered = (row - 1, column) in merged_down
            return "<table:covered-table-cell/>" if covered else "<table:table-cell/>"
        about = 'office:value-type="string"'
        if isinstance(value, date):
            about = f'office:value-type="date" office:date-value="{value}"'
        elif isinstance(value, int | float):
            about = f'office:value-type="float" office:value="{value}"'
        if (row, column) in merged_down:
            about += ' table:number-rows-spanned="2"'
        text = f"{value:03}" if isinstance(value, Padded) else escape(str(value))
        return f"<table:table-cell {about}><text:p>{text}</text:p></table:table-cell>"

    lines = (
        "".join(cell(row, column, value) for column, value in enumerate(values or [None]))
        for row, values in enumerate(rows)
    )
    filled = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    # LibreOffice spells out the empty rest of a sheet that was ever formatted.
    return ods_of(filled + repeated("", rows=1_048_000, columns=1024))


def repeated(value, rows, columns):
    about = f'office:value-type="float" office:value="{value}"' if value else ""
    return (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" {about}/></table:table-row>'
    )


def ods_of(rows_xml, prologue=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest {spaces}/>",
            "content.xml": f"{prologue}<office:document-content {spaces}><office:body>"
            f'<office:spreadsheet><table:table table:name="Cohort">{rows_xml}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def zipped(members):
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def unzipped(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _cells(rows):
    for row, values in enumerate(rows):
        yield from ((row, n, value) for n, value in enumerate(values) if value is not None)


def _saved(workbook):
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()
