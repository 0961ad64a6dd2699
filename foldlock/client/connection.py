"""Talking to the server: requests, retries, progress bars and jobs."""

import io
import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import IO, Any

import httpx
from tqdm import tqdm
from tqdm.utils import CallbackIOWrapper

from foldlock.client import progress
from foldlock.client.errors import FoldlockError, JobError, LockedError
from foldlock.client.provenance import plain

Json = dict[str, Any]

API_ROOT = "/api/v1/"
#: The seconds waited before each further try.
PAUSES = (0.5, 2, 5)
LONGEST_PAUSE = 60
#: A large table is prepared before its first byte is sent.
TIMEOUT = httpx.Timeout(600, connect=10)
PARTS_AT_ONCE = 3
UNAVAILABLE = (502, 503, 504)


class Connection:
    def __init__(self, url: str, token: str, *, shows_progress: bool) -> None:
        self.url = url.strip().rstrip("/").removesuffix(API_ROOT.rstrip("/"))
        self.shows_progress = shows_progress
        if not self.url.startswith(("http://", "https://")):
            raise FoldlockError("The server's address must begin with http:// or https://.")
        # An error about a malformed header would quote the token.
        if not (token.strip().isalnum() and token.isascii()):
            raise FoldlockError("That is not an API token. Make one on your account page.")
        headers = {"Authorization": f"Bearer {token.strip()}"}
        self.http = httpx.Client(base_url=self.url + API_ROOT, headers=headers, timeout=TIMEOUT)

    def close(self) -> None:
        self.http.close()

    def say(self, text: str) -> None:
        if self.shows_progress:
            progress.say(text)

    def get(self, path: str, **query: Any) -> Json:
        return self.send("GET", path, params=_given(query) or None)

    def post(self, path: str, body: Mapping[str, Any] | None = None, *, repeatable: bool = False) -> Json:
        return self.send("POST", path, json=_given(body or {}), repeatable=repeatable)

    def send(self, method: str, path: str, **request: Any) -> Json:
        """Any call that answers with JSON. `path` is below /api/v1/, and `request` is as httpx takes it."""
        if "json" in request:
            request["json"] = json.loads(json.dumps(request["json"], default=plain))
        with self._answer(method, path, **request) as answer:
            content = answer.read()
        try:
            return json.loads(content or "{}")
        except ValueError:
            raise FoldlockError(f"{self.url} did not answer as a Foldlock server does. Check the address.") from None

    def every(self, path: str, **query: Any) -> Iterator[Json]:
        """The items of a list, page after page."""
        page = self.get(path, **query)
        yield from page["results"]
        while page["next"]:
            page = self.get(_below_root(page["next"]))
            yield from page["results"]

    def upload(self, path: str, field: str, name: str, file: IO[bytes], fields: Json, **request: Any) -> Json:
        data = {key: json.dumps(value) if isinstance(value, dict) else value for key, value in _given(fields).items()}
        with self._bar("Uploading", total=file.seek(0, io.SEEK_END), unit="B", unit_scale=True) as bar:
            counted = CallbackIOWrapper(lambda _: bar.update(file.tell() - bar.n), file, "read")
            return self.send("POST", path, data=data, files={field: (name, counted)}, **request)

    def download(self, method: str, path: str, sink: IO[bytes], **request: Any) -> None:
        with self._answer(method, path, **request) as answer:
            size = int(answer.headers.get("Content-Length", 0)) or None
            with self._bar("Downloading", total=size, unit="B", unit_scale=True) as bar:
                for chunk in answer.iter_bytes():
                    bar.update(sink.write(chunk))

    def in_parts[T](self, path: str, queries: Sequence[Json], read: Callable[[bytes], T]) -> list[T]:
        """Fetch and read a few parts at a time, so that the server, the network and this process all keep busy."""

        def fetch(query: Json) -> T:
            with self._answer("GET", path, params=_given(query)) as answer:
                return read(answer.read())

        with ThreadPoolExecutor(PARTS_AT_ONCE) as pool:
            return list(self._bar("Downloading", iterable=pool.map(fetch, queries), total=len(queries), unit="part"))

    def finish(self, accepted: Json) -> Json:
        """Wait for the job of a 202 answer. Interrupting this leaves the job running on the server."""
        with self._bar("Waiting", total=1, bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}") as bar:
            for job in self.polling(_below_root(accepted["job"])):
                if job["state"] in ("done", "failed"):
                    break
                bar.set_description_str(job["message"] or "Waiting", refresh=False)
                bar.update(job["progress"] - bar.n)
        if job["state"] == "failed":
            raise JobError(job["error"])
        return job

    def polling(self, path: str) -> Iterator[Json]:
        """Asks again and again, pausing for a twentieth of the time waited so far, so quick work is seen quickly."""
        started = time.monotonic()
        while True:
            yield self.get(path)
            time.sleep(min(max((time.monotonic() - started) / 20, 0.05), 5))

    @contextmanager
    def _answer(self, method: str, path: str, *, repeatable: bool = False, **request: Any) -> Iterator[httpx.Response]:
        try:
            with closing(self._sent(method, path, repeatable or method == "GET", request)) as answer:
                if not answer.is_success:
                    raise _refusal(answer)
                yield answer
        except httpx.TransportError as error:
            if _never_left(error):
                message = f"Nothing answers at {self.url}. Is the server running, and is that its address?"
                raise FoldlockError(message) from error
            unsure = "" if repeatable or method == "GET" else " It may have been carried out."
            raise FoldlockError(f"The call to {self.url} broke off ({type(error).__name__}).{unsure}") from error

    def _sent(self, method: str, path: str, repeatable: bool, request: Json) -> httpx.Response:
        """A call is sent again only if repeating it changes nothing, or if the server cannot have acted on it."""

        def attempt() -> httpx.Response:
            return self.http.send(self.http.build_request(method, path, **request), stream=True)

        for pause in PAUSES:
            try:
                answer = attempt()
            except httpx.TransportError as error:
                if not (repeatable or _never_left(error)):
                    raise
                time.sleep(pause)
                continue
            if not (answer.status_code == 429 or (repeatable and answer.status_code in UNAVAILABLE)):
                return answer
            answer.close()
            asked = answer.headers.get("Retry-After", "")
            time.sleep(min(int(asked), LONGEST_PAUSE) if asked.isdecimal() else pause)
        return attempt()

    def _bar(self, doing: str, **options: Any) -> tqdm:
        return progress.bar(doing, shown=self.shows_progress, **options)


def _refusal(answer: httpx.Response) -> FoldlockError:
    answer.read()
    if answer.headers.get("Content-Type", "").startswith("application/problem+json"):
        problem = answer.json()
        if answer.status_code == 401:
            problem["reasons"] = ["It may have been revoked, or be for another server. Make one on your account page."]
        return (LockedError if answer.status_code == 423 else FoldlockError)(problem["detail"], problem)
    moved = f" It points to {answer.headers['Location']}: check the address." if answer.has_redirect_location else ""
    message = f"The server answered {answer.status_code} {answer.reason_phrase}.{moved}"
    return FoldlockError(message, {"status": answer.status_code})


def _never_left(error: httpx.TransportError) -> bool:
    return isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)


def _below_root(url: str) -> str:
    """A link in an answer is followed on the address that the user gave, so the token goes nowhere else."""
    return url.partition(API_ROOT)[2].lstrip("/")


def _given(values: Mapping[str, Any]) -> Json:
    return {name: value for name, value in values.items() if value is not None}
