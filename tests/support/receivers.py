"""Servers that take OpenLineage events and a webhook's messages, and checks of what they get."""

import json
import os
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import yaml

from tests.support.http_server import Reply, serve
from tests.support.project import column

# It stands for the secret part of a webhook's address, or for a key.
SECRET = "s3cr3t-Zq7"


@dataclass
class Receiver:
    url: str = ""
    requests: list = field(default_factory=list)
    # The statuses of the next replies. The later ones are 200.
    statuses: list = field(default_factory=list)
    # Set by the first message for a webhook.
    alerted: threading.Event = field(default_factory=threading.Event)

    def answer(self, request):
        self.requests.append(request)
        if "text" in json.loads(request.body):
            self.alerted.set()
        status = self.statuses.pop(0) if self.statuses else 200
        return Reply(status, request.target.encode())

    @property
    def bodies(self):
        return [json.loads(request.body) for request in self.requests]

    @property
    def texts(self):
        return [body["text"] for body in self.bodies]


@contextmanager
def receiving():
    receiver = Receiver()
    with serve(receiver.answer) as port:
        receiver.url = f"http://127.0.0.1:{port}"
        yield receiver


@contextmanager
def deaf(*, hangs):
    """Yields an address that refuses connections, or that takes them and never answers."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        if hangs:
            listener.listen()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def settings(project, **variables):
    """Options for a command that sees these settings, and no openlineage.yml but the project's."""
    env = os.environ | {"HOME": str(project.folder), "OPENLINEAGE_DISABLED": ""} | variables
    return {"env": env, "cwd": project.folder}


def ago(**length):
    return (datetime.now(UTC) - timedelta(**length)).isoformat()


def promise(project, *levels, at="timestamp", **asset):
    """A contract for the columns `at` and `n`, with these service levels."""
    project.define(column("at", at), column("n", "integer", options={"minimum": 0}), **asset)
    document = yaml.safe_load(project.contract.read_text()) | {"slaProperties": list(levels)}
    project.contract.write_text(yaml.safe_dump(document))
    return project


def latency(value, element="t.at"):
    return {"property": "latency", "value": value, "element": element}
