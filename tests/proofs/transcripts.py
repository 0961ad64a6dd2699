"""All that an experiment shows, as text that can be searched and compared."""

import difflib
import io
import re
import zipfile
from itertools import zip_longest

import pyarrow.parquet as pq
from django.core import mail

from registry.experiments.jobs import jobs_of
from tests.proofs.routes import addresses

#: What may differ between two experiments, and what stands in for it.
FREE_TO_DIFFER = [
    (re.compile(pattern), stand_in)
    for pattern, stand_in in [
        (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<random ID>"),
        (r"(?i)((?:csrfmiddlewaretoken\" value=|csrftoken\W{2,8}|nonce[=-]|cursor=)\"?)[\w=%+/-]+", r"\1<random>"),
        (r"(/(?:registrations|join|welcome)/)[\w-]+", r"\1<secret>"),
        (r"[0-9a-f]{64,}|(?<![\w.])[0-9a-f]{8,}\b", "<checksum>"),
        (r"(?<![\d.])\d\d:\d\d(:\d\d(\.\d+)?)?", "<time>"),
        (r"\d+\xa0(minute|hour)s?", "<time>"),
        (r"(\"(?:size|bytes)\": ?|Content-Length: )\d+", r"\1<size>"),
        (r"[\d.]+\xa0(bytes|KB)", "<size>"),
    ]
]


def shown_to(role, scene, among=None):
    """Every answer to a GET by this role, by route and place among that route's addresses."""
    team, shown = scene.team, {}
    pages, api = team.pages(role), team.api(role)
    for place, address in enumerate(addresses(scene, among)):
        if "GET" in address.route.methods:
            answer = (api if address.route.is_api else pages).get(address.url)
            shown[f"{role}: {address.route.name} #{place}"] = as_text(answer)
    return shown


def said_aside(scene, caplog):
    """What leaves by other ways than a response."""
    jobs = jobs_of(scene.experiment).values_list("name", "state", "message", "error", "result")
    return {
        "email": "\n".join(sorted(f"{sent.to} {sent.subject} {sent.body}" for sent in mail.outbox)),
        "jobs": "\n".join(map(str, jobs)),
        "log": "\n".join(caplog.messages + [record.exc_text or "" for record in caplog.records]),
    }


def as_text(answer):
    headers = (f"{name}: {value}" for name, value in answer.headers.items())
    return "\n".join([str(answer.status_code), *headers, _unpacked(answer.getvalue())])


def differences(ours, theirs):
    """For each place where the two differ in more than they may, the first lines that do."""
    found = {}
    for place in sorted(ours.keys() | theirs.keys()):
        pairs = zip_longest(*(side.get(place, "").split("\n") for side in (ours, theirs)), fillvalue="")
        unequal = [pair for pair in pairs if pair[0] != pair[1]]
        one, other = (_comparable("\n".join(pair[side] for pair in unequal)) for side in (0, 1))
        if one != other:
            lines = difflib.unified_diff(*(re.split(r"\n|(?<=,)(?=\")", text) for text in (one, other)), n=0)
            found[place] = [line.strip()[:300] for line in lines][3:9]
    return found


def quoting(shown, marks):
    return [place for place, text in shown.items() if any(mark in text for mark in marks)]


def _comparable(text):
    for pattern, stand_in in FREE_TO_DIFFER:
        text = pattern.sub(stand_in, text)
    return text


def _unpacked(content):
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            return "\n".join(f"{name}\n{_unpacked(package.read(name))}" for name in package.namelist())
    if content.startswith(b"PAR1"):
        return _parquet(pq.ParquetFile(io.BytesIO(content)))
    return content.decode()


def _parquet(file):
    """A value can linger in a dictionary or in the statistics, with no row that holds it."""
    table, groups = file.read(), file.metadata.to_dict()["row_groups"]
    chunks = [chunk for column in table.columns for chunk in column.chunks]
    dictionaries = [chunk.dictionary.to_pylist() for chunk in chunks if hasattr(chunk, "dictionary")]
    statistics = [column["statistics"] for group in groups for column in group["columns"]]
    return "\n".join(map(str, [file.metadata.metadata, *dictionaries, *statistics, *table.to_pylist()]))
