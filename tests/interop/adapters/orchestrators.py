"""Airflow and Dagster. Each has the role of its own name: `env`, and its interpreter `python`."""

from functools import partial
from pathlib import Path

from peers.install import python_environment
from tests.interop.peer import Peer
from tests.support.cli import ROOT
from tests.support.pages import reader_env

NO_TELEMETRY = {"DAGSTER_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1", "SCARF_ANALYTICS": "false"}


class Orchestrator:
    def __init__(self, requirements):
        self.python = python_environment(requirements)
        self.env = reader_env(Path(self.python).parent, **NO_TELEMETRY)

    def close(self):
        pass


def peer(name):
    requirements = ROOT / f"peers/{name}-requirements.txt"
    version = requirements.read_text().partition("==")[2].split()[0]
    return Peer(name, {name}, partial(Orchestrator, requirements), version)


PEERS = [peer("airflow"), peer("dagster")]
