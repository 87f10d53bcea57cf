"""A plan as the import page shows it. The page sends all it knows each time, so nothing is kept."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from django.core.files.uploadedfile import UploadedFile
from django.template.loader import render_to_string
from django.urls import reverse
from pydantic import BaseModel, Field, ValidationError

from pipeline.errors import InputError
from pipeline.tables import dates
from pipeline.tables.limits import check_size
from reviewapp.analysis.files import scratch_folder
from reviewapp.imports.cells import choices
from reviewapp.imports.columns import FIELDS
from reviewapp.imports.importing import details_of, file_name_of, holdings_of
from reviewapp.imports.plan import Item, Plan, as_large_as_another
from reviewapp.imports.sheet import Answers, Sheet
from reviewapp.studies.models import Study

MAX_FILES = 100_000
MAX_LISTING_BYTES = 30 * 10**6
SHOWN_PROBLEMS, SHOWN_SPELLINGS = 200, 30
ASKED_ABOVE = ("unknown_value", "ambiguous_date")


class Listing(BaseModel):
    """The folder and the answers, as the page sends them beside the sheet."""

    sizes: dict[str, Annotated[int, Field(ge=0, lt=2**53)]] = Field(max_length=MAX_FILES)
    fingerprints: dict[str, str] = {}
    answers: Answers = Answers()


@dataclass(frozen=True)
class Question:
    """A choice that fills in one of the `Answers`, at a path such as values, sex, 1."""

    path: tuple[str, ...]
    label: str
    options: dict[str, str]
    answer: str | None


def read_listing(sent: UploadedFile[bytes]) -> Listing:
    try:
        return Listing.model_validate_json(sent.read(MAX_LISTING_BYTES))
    except ValidationError as error:
        message = f"The list of files cannot be read. A folder may hold up to {MAX_FILES:,}."
        raise InputError("bad_listing", message) from error


def to_fingerprint(study: Study, listing: Listing) -> list[str]:
    stored_sizes = study.recordings.values_list("size_bytes", flat=True)
    return as_large_as_another(listing.sizes, stored_sizes)


def plan_for(study: Study, sheet: UploadedFile[bytes], listing: Listing) -> Plan:
    check_size(sheet.size or 0)
    with scratch_folder() as folder:
        (folder / "sheet").write_bytes(sheet.read())
        cohort = Sheet(folder / "sheet", listing.answers)
    return Plan(cohort, listing.sizes, partial(holdings_of, study), listing.fingerprints.get)


def as_json(study: Study, plan: Plan) -> dict[str, Any]:
    shown = [name for name in FIELDS if name in plan.sheet.headers or name == "assessment"]
    names, recordings = choices(), reverse("recordings", args=[study.id])
    return {
        "html": render_to_string("imports/_preview.html", _context(plan)),
        "headers": [FIELDS[name].title for name in shown],
        "items": [
            {
                "path": item.path,
                "cells": [_cell(item, name, names) for name in shown],
                "details": vars(details_of(item)) | {"filename": file_name_of(item)},
                "fillsBlanks": item.fills_blanks,
                "stored": item.stored
                and {"url": f"{recordings}{item.stored.id}/", "sha256": item.stored.sha256},
            }
            for item in plan.items
        ],
    }


def _context(plan: Plan) -> dict[str, Any]:
    sheet, questions = plan.sheet, _questions(plan)
    problems = [each for each in plan.problems if each.holds_back and each.code not in ASKED_ABOVE]
    remarks = [each for each in plan.problems if not each.holds_back]
    known = sum(bool(item.stored) for item in plan.items)
    return {
        "sheet": sheet,
        "missing": [FIELDS[name].title.lower() for name in sheet.missing],
        "fields": {name: field.title for name, field in FIELDS.items()},
        "unused": [column.header for column in sheet.columns if not column.field],
        "questions": questions,
        "unanswered": sum(question.answer is None for question in questions),
        "problems": problems,
        "remarks": remarks,
        "most": SHOWN_PROBLEMS,
        "new": len(plan.items) - known,
        "known": known,
        "people": len({item.person for item in plan.items}),
        "held_back": plan.held_back,
    }


def _questions(plan: Plan) -> list[Question]:
    sheet, offered, questions = plan.sheet, choices(), []
    if plan.takes_default_kind:
        usual = {"": "Tics for video, voice for sound"} | offered["assessment"]
        label = "Rows that name no assessment are for"
        questions.append(Question(("kind",), label, usual, sheet.answers.kind))
    if sheet.unclear_date or sheet.answers.date_order:
        days = dates.readings(sheet.unclear_date)
        orders = {
            order: dates.ORDERS[order].capitalize() + (f": {days[order]:%-d %B %Y}" if days else "")
            for order in days or dates.ORDERS
        }
        label = f"Dates such as {sheet.unclear_date} are" if days else "Dates are"
        questions.append(Question(("date_order",), label, orders, sheet.answers.date_order or None))
    # Many more mean that a column is not what it seems. They come up as these are answered.
    spellings = list(sheet.spellings.items())
    most = SHOWN_SPELLINGS + sum(answer is not None for _, answer in spellings)
    for (name, spelling), answer in sorted(spellings[:most]):
        label = f"“{spelling}” under {sheet.headers[name]} means"
        options = offered[name] | {"": "Not known"}
        questions.append(Question(("values", name, spelling), label, options, answer))
    return questions


def _cell(item: Item, name: str, names: dict[str, dict[str, str]]) -> str:
    value = item.path if name == "file" else item.values.get(name, "")
    if name == "height" and value:
        return f"{value:g} cm"
    return names.get(name, {}).get(value, str(value))
