"""A client of a limitproof server. It needs Python 3.9 or later, and nothing else.

    from limitproof import Client

    client = Client()  # LIMITPROOF_URL and LIMITPROOF_TOKEN
    print(client.run("print(6 * 7)")["stdout"])

    client.upload("analysis", "sales.csv", "sales.csv")
    with client.repl("analysis", workspace="analysis") as repl:
        repl.run("rows = open('sales.csv').readlines()")
        print(repl.run("len(rows)")["results"][0]["text/plain"])

Requests and results have the fields of the HTTP API, under the same names.
"""

from __future__ import annotations

import http.client
import json
import os
import shutil
import time
import uuid
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any, Callable, Iterator, Literal, TypedDict, cast
from urllib.parse import quote, urlencode, urlsplit

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["ApiError", "Client", "Event", "Execution", "Repl", "Request", "WorkspaceFile"]

# A stream has a heartbeat every 5 seconds.
_SILENCE_SECONDS = 15
_PAUSES_SECONDS = (0.25, 1, 2)


class Request(TypedDict, total=False):
    language: Literal["python", "node", "shell"]
    command: str | list[str]
    stdin: str
    stdinEncoding: Literal["utf8", "base64"]
    env: dict[str, str]
    files: list[dict[str, str]]
    workspace: str
    repl: str
    image: str
    engine: str
    profile: str
    limits: dict[str, Any]
    timeoutMs: int
    allowUnenforced: list[str]
    labels: dict[str, str]
    wait: bool


class Cause(TypedDict):
    code: str
    message: str


class StepError(TypedDict):
    name: str
    value: str
    traceback: str


class ReplStep(TypedDict):
    name: str
    step: int
    stateKept: bool
    lostBecause: str | None


class Execution(TypedDict):
    """The fields that most callers need. The server's /api/v1/openapi.json has them all."""

    id: str
    state: Literal["queued", "running", "finished"]
    outcome: str | None
    summary: str
    assurance: str
    exitCode: int | None
    stdout: str
    stderr: str
    truncated: bool
    results: list[dict[str, Any]]
    error: StepError | None
    repl: ReplStep | None
    cause: Cause | None
    usage: dict[str, Any]
    verdicts: list[dict[str, Any]]
    artifacts: list[dict[str, Any]]
    artifactsOmitted: Cause | None
    egress: list[dict[str, Any]]
    workspaceStatus: Literal["new", "expired", "kept"] | None
    workspaceNotSaved: Cause | None


class Event(TypedDict):
    seq: int
    offsetMs: float
    type: str
    data: dict[str, Any]


class WorkspaceFile(TypedDict):
    path: str
    type: Literal["file", "link", "folder"]
    sizeBytes: int
    mode: str
    modifiedAt: str
    sha256: str | None
    target: str | None


class ApiError(Exception):
    """A request that was not accepted. `status` is None if no answer came. A run that fails is a result, not this."""

    def __init__(self, code: str, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.status = status


def _segment(text: str) -> str:
    return quote(text, safe="")


def _path(path: str) -> str:
    # An address would drop or resolve an empty name, "." and "..", and so lead to another route.
    if any(name in ("", ".", "..") for name in path.split("/")):
        raise ApiError("invalid-request", 'path: must be a relative path that stays in the working folder; try "data/input.csv"', 400)
    return quote(path)


def _file_route(workspace: str, path: str) -> str:
    return f"/workspaces/{_segment(workspace)}/files/{_path(path)}"


def _went_unanswered(error: ApiError) -> bool:
    return error.status is None or (error.code == "bad-response" and error.status >= 500)


class Client:
    """Each call has a connection of its own, so threads can share a client. No proxy is used and no redirect is followed."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self._url = urlsplit((url or os.environ.get("LIMITPROOF_URL") or "http://127.0.0.1:4780").strip())
        self._token = (token or os.environ.get("LIMITPROOF_TOKEN", "")).strip()
        if self._url.scheme not in ("http", "https"):
            raise ValueError("url: must start with http:// or https://")

    def run(self, code: str | None = None, *, idempotency_key: str | None = None, **fields: Unpack[Request]) -> Execution:
        """Returns whatever the outcome, however long it takes. The code runs once, even if the connection drops."""
        request: dict[str, Any] = {**fields} if code is None else {"code": code, **fields}
        headers = {"Idempotency-Key": idempotency_key or str(uuid.uuid4())}
        try:
            return cast(Execution, self._json("POST", "/executions", request, headers))
        except ApiError as error:
            if not _went_unanswered(error):
                raise
        accepted: Execution = self._json("POST", "/executions", {**request, "wait": False}, headers)
        return self.follow(accepted["id"]) if request.get("wait", True) else accepted

    def follow(self, execution_id: str, on_event: Callable[[Event], object] | None = None) -> Execution:
        """Hands over each event once, in order, and returns the finished execution. It outlasts a dropped connection."""
        seen, failures = 0, 0
        while True:
            try:
                for kind, data in self._messages(f"/executions/{_segment(execution_id)}/stream"):
                    if kind == "heartbeat":
                        failures = 0
                    if kind == "execution" and data["state"] == "finished":
                        return cast(Execution, data)
                    for event in data["items"] if kind == "events" else []:
                        if event["seq"] > seen:
                            seen = event["seq"]
                            if on_event:
                                on_event(event)
                raise ApiError("unreachable", "The stream ended before the execution did.")
            except ApiError as error:
                if failures == len(_PAUSES_SECONDS) or not (error.status in (None, 429) or (error.status or 0) >= 500):
                    raise
            time.sleep(_PAUSES_SECONDS[failures])
            failures += 1

    def get_execution(self, execution_id: str) -> Execution:
        return cast(Execution, self._json("GET", f"/executions/{_segment(execution_id)}"))

    def kill(self, execution_id: str) -> Execution:
        return cast(Execution, self._json("POST", f"/executions/{_segment(execution_id)}/kill"))

    def get_artifact(self, execution_id: str, path: str) -> bytes:
        with self._call("GET", f"/executions/{_segment(execution_id)}/artifacts/{_path(path)}") as response:
            return response.read()

    def repl(self, name: str, **fields: Unpack[Request]) -> Repl:
        """Its first step makes it, with these fields. As a context manager, it ends when the block does."""
        return Repl(self, name, fields)

    def list_repls(self) -> list[dict[str, Any]]:
        return list(self._json("GET", "/repls")["items"])

    def delete_repl(self, name: str) -> None:
        self._json("DELETE", f"/repls/{_segment(name)}")

    def list_files(self, workspace: str, under: str | None = None) -> list[WorkspaceFile]:
        query = "?" + urlencode({"under": under}) if under else ""
        return list(self._json("GET", f"/workspaces/{_segment(workspace)}/files{query}")["items"])

    def put_file(self, workspace: str, path: str, content: str | bytes | IO[bytes]) -> WorkspaceFile:
        """Makes the workspace if need be. An open file is sent as it is read."""
        body = content.encode() if isinstance(content, str) else content
        with self._call("PUT", _file_route(workspace, path), body) as response:
            return cast(WorkspaceFile, json.load(response))

    def get_file(self, workspace: str, path: str) -> bytes:
        with self._call("GET", _file_route(workspace, path)) as response:
            return response.read()

    def upload(self, workspace: str, path: str, source: str | os.PathLike[str]) -> WorkspaceFile:
        """Copies the local file `source`, of any size."""
        with open(source, "rb") as file:
            return self.put_file(workspace, path, file)

    def download(self, workspace: str, path: str, target: str | os.PathLike[str]) -> None:
        """Copies a file of any size to the local file `target`, which appears whole or not at all."""
        partial = f"{os.fspath(target)}.{uuid.uuid4().hex}.partial"
        try:
            with open(partial, "xb") as file, self._call("GET", _file_route(workspace, path)) as response:
                shutil.copyfileobj(response, file)
                if response.length:
                    raise http.client.IncompleteRead(b"", response.length)
            os.replace(partial, target)
        finally:
            if os.path.exists(partial):
                os.remove(partial)

    def delete_file(self, workspace: str, path: str) -> None:
        self._json("DELETE", _file_route(workspace, path))

    def delete_workspace(self, name: str) -> None:
        self._json("DELETE", f"/workspaces/{_segment(name)}")

    def _json(self, method: str, route: str, body: object = None, headers: dict[str, str] | None = None) -> Any:
        sent = None if body is None else json.dumps(body).encode()
        with self._call(method, route, sent, {"Content-Type": "application/json", **(headers or {})}) as response:
            if response.status == 204:
                return None
            if "json" not in response.getheader("Content-Type", ""):
                raise self._bad_response(response.status)
            return json.load(response)

    def _messages(self, route: str) -> Iterator[tuple[str, Any]]:
        with self._call("GET", route, timeout=_SILENCE_SECONDS) as response:
            kind = ""
            for line in response:
                name, _, value = line.decode(errors="replace").partition(":")
                if name == "event":
                    kind = value.strip()
                elif name == "data" and line.endswith(b"\n"):
                    yield kind, json.loads(value)

    @contextmanager
    def _call(
        self,
        method: str,
        route: str,
        body: bytes | IO[bytes] | None = None,
        headers: dict[str, str] | None = None,
        timeout: float | None = None,
    ) -> Iterator[http.client.HTTPResponse]:
        connect = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        connection = connect(self._url.netloc, timeout=timeout, blocksize=256 * 1024)
        authorization = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        try:
            try:
                connection.request(method, f"{self._url.path.rstrip('/')}/api/v1{route}", body, {**authorization, **(headers or {})})
            except (BrokenPipeError, ConnectionResetError):
                # The server may have refused the body, and said why, before all of it was sent.
                pass
            response = connection.getresponse()
            if response.status >= 300:
                raise self._refusal(response)
            yield response
        except (OSError, http.client.HTTPException) as error:
            raise ApiError("unreachable", f"Cannot reach limitproof at {self._url.geturl()} ({error}). Check that it is running.") from error
        finally:
            connection.close()

    def _refusal(self, response: http.client.HTTPResponse) -> ApiError:
        try:
            error = json.load(response)["error"]
            return ApiError(error["code"], error["message"], response.status)
        except (ValueError, KeyError, TypeError):
            return self._bad_response(response.status)

    def _bad_response(self, status: int) -> ApiError:
        message = f"Expected limitproof at {self._url.geturl()}, but something else answered with HTTP {status}."
        return ApiError("bad-response", message, status)


class Repl:
    """A named interpreter, whose steps share variables. Each result's `repl` says whether they were kept."""

    def __init__(self, client: Client, name: str, fields: Request) -> None:
        self.name = name
        self._client = client
        self._fields = fields

    def run(self, code: str, **fields: Unpack[Request]) -> Execution:
        request: Request = {**self._fields, **fields, "repl": self.name}
        return self._client.run(code, **request)

    def close(self) -> None:
        try:
            self._client.delete_repl(self.name)
        except ApiError as error:
            if error.status != 404:
                raise

    def __enter__(self) -> Repl:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
