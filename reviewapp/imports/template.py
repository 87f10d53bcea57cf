"""The empty sheet that coordinators are offered."""

import io

import xlsxwriter

from pipeline.tables.limits import MAX_ROWS
from reviewapp.imports.cells import choices
from reviewapp.imports.columns import FIELDS

NUMBER_FORMATS = {"date": "yyyy-mm-dd", "age": "General", "height": "General"}
TEXT = "@"  # Keeps the zeros of 007.


def template_sheet() -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        cohort, notes = workbook.add_worksheet("Cohort"), workbook.add_worksheet("Notes")
        bold = workbook.add_format({"bold": True})
        for index, (name, field) in enumerate(FIELDS.items()):
            style = workbook.add_format({"num_format": NUMBER_FORMATS.get(name, TEXT)})
            cohort.set_column(index, index, 36 if name == "file" else 18, style)
            cohort.write(0, index, field.title, bold)
            if values := choices().get(name):
                offer = {"validate": "list", "source": list(values.values()), "show_error": False}
                cohort.data_validation(1, index, MAX_ROWS, index, offer)
            notes.write(index, 0, field.title, bold)
            notes.write(index, 1, field.help)
        cohort.freeze_panes(1, 0)
        notes.autofit()
    return content.getvalue()
