"""Released rows as a response, for the page's buttons and the API alike."""

from django.http import FileResponse

from registry.release.releasing import FORMATS, Released


def as_download(released: Released) -> FileResponse:
    facts = released.entry.facts
    return FileResponse(
        released.file,
        as_attachment=True,
        filename=f"test_{facts['scope']}.{facts['format']}",
        content_type=FORMATS[facts["format"]],
        headers={
            "Cache-Control": "no-store",
            "Foldlock-Checksum": facts["checksum"],
            "Foldlock-Entry": released.entry.number,
        },
    )
