"""Uploading a register, adjusting how it is read, and importing it."""

from pathlib import Path
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from predictors import imports
from predictors.forms import FileForm, RevisionForm
from predictors.grid import TONES
from predictors.importing import Sheet, read_sheet
from predictors.importing.spellings import FIELDS, suggest_fields, words
from predictors.models import Entry
from predictors.register import standing_register
from predictors.views.register import announce, typed
from registry.core.errors import InputError
from registry.core.hashing import checksum
from registry.core.reading import ReadSettings, sheet_names
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, refusals_shown_on
from registry.experiments.permissions import May
from registry.seal.files import shelf
from registry.tables.forms.files import ReadSettingsForm


@experiment_page(May.WRITE)
def upload(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = FileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_shown_on(form):
            uploaded = imports.upload_register(actor=request.user, experiment=experiment, **form.cleaned_data)
            return redirect("predictors:import-preview", experiment.id, uploaded.pk)
    return render(request, "predictors/import.html", {"form": form})


@experiment_page(May.WRITE)
def preview(request: PageRequest, experiment: Experiment, file_id: int) -> HttpResponse:
    # Only its uploader sees a file: it could be a data table, sent here by mistake.
    uploaded = get_object_or_404(experiment.register_files, id=file_id, uploader=request.user)
    path, register = shelf.path(uploaded.file), standing_register(experiment)
    reading = ReadSettingsForm(
        request.GET if "encoding" in request.GET else {"encoding": "utf-8"}, sheets=sheets_of(path)
    )
    del reading.fields["day_first"], reading.fields["decimal"]
    context: dict[str, Any] = {"uploaded": uploaded, "reading": reading, "register": register}
    if reading.is_valid():
        with refusals_shown_on(reading):
            sheet = read_sheet(path, ReadSettings.from_json(reading.cleaned_data))
            return _adjust_or_import(request, sheet, context)
    return render(request, "predictors/import_preview.html", context)


def sheets_of(path: Path) -> list[str]:
    """Whatever keeps a file from being opened is said when it is read."""
    try:
        return sheet_names(path)
    except InputError:
        return []


def _adjust_or_import(request: PageRequest, sheet: Sheet, context: dict[str, Any]) -> HttpResponse:
    register = context["register"]
    fields = suggest_fields(sheet.headers) | typed(request.POST, "field:")
    matches = {name: column for name, column in typed(request.POST, "match:").items() if column}
    mapping = checksum([fields, matches])
    importing = "import" in request.POST and request.POST.get("previewed") == mapping
    if "import" in request.POST and not importing:
        messages.info(request, "You changed the mapping, so here is its preview. Nothing is imported yet.")
    form = RevisionForm({"version": request.POST.get("version") if importing else register.revision})
    form.is_valid()
    with refusals_shown_on(form):
        context["preview"] = imports.preview(register, sheet, fields, matches)
        if importing and form.is_valid():
            by: dict[str, Any] = {"actor": request.user, "experiment": request.experiment, "sheet": sheet}
            announce(
                request,
                imports.import_register(**by, seen=form.cleaned_data["version"], fields=fields, matches=matches),
            )
            return redirect("predictors:register", request.experiment.id)
    context |= {"form": form, "previewed": mapping, "matches": matches, "tones": TONES} | _mapping_of(sheet, fields)
    return render(request, "predictors/import_preview.html", context)


def _mapping_of(sheet: Sheet, fields: dict[str, str]) -> dict[str, Any]:
    labels = {name: Entry.label(name) for name in FIELDS}
    examples = (next(filter(None, cells), "") for cells in zip(*sheet.rows, strict=True))
    return {
        "headers": [(header, fields[header], cell) for header, cell in zip(sheet.headers, examples, strict=True)],
        "kept": [header for header in sheet.headers if not fields[header]],
        "renamed": [
            (header, labels[name])
            for header, name in fields.items()
            if name in labels and words(header) not in (words(name), words(labels[name]))
        ],
        "field_choices": list(labels.items()),
    }
