"""A one-node Trino with only its Iceberg connector, on loopback, and a client of its HTTP API."""

import base64
import json
import os
import struct
import sys
import time
import urllib.request
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from peers.install import PeerError, conda_environment
from peers.jvm import QUICK_START, TIMEOUT_SECONDS
from peers.loopback import LoopbackServer

VERSION = "434"
ENVIRONMENT = Path(__file__).parent / "trino/environment.yml"
HEADERS = {
    "X-Trino-User": "lakepact",
    "X-Trino-Time-Zone": "UTC",
    # Without it, timestamps are rounded to milliseconds.
    "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME",
}
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def _decode(value: Any, signature: Any) -> Any:
    """A value of a result, whose column has that type signature, as a Python value."""
    if value is None:
        return None
    parts = [argument["value"] for argument in signature["arguments"]]
    match signature["rawType"]:
        case "integer" | "bigint":
            return int(value)  # Text, as the key of a map.
        case "double":
            return float(value)
        case "real":
            return struct.unpack("f", struct.pack("f", float(value)))[0]
        case "decimal":
            return Decimal(value)
        case "varbinary":
            return base64.b64decode(value)
        case "date":
            return date.fromisoformat(value)
        case "timestamp" | "timestamp with time zone":
            return datetime.fromisoformat(value.replace(" UTC", "+00:00"))
        case "array":
            return [_decode(item, parts[0]) for item in value]
        case "map":
            return {_decode(k, parts[0]): _decode(v, parts[1]) for k, v in value.items()}
        case "row":
            return {
                part["fieldName"]["name"]: _decode(item, part["typeSignature"])
                for part, item in zip(parts, value, strict=True)
            }
    return value


def _lacks_a_node(page: Any) -> bool:
    """A server that has started takes some seconds more to find its own node."""
    return "error" in page and page["error"]["errorName"] == "NO_NODES_AVAILABLE"


def _configure(folder: Path, installed: Path, port: int, catalog: str) -> None:
    (folder / "plugin").mkdir()
    (folder / "plugin/iceberg").symlink_to(installed / "plugin/iceberg")
    (folder / "etc/catalog").mkdir(parents=True)
    files = {
        "node.properties": [
            "node.environment=test",
            "node.bind-ip=127.0.0.1",
            "node.internal-address=127.0.0.1",
        ],
        "config.properties": [
            f"http-server.http.port={port}",
            f"discovery.uri=http://127.0.0.1:{port}",
            f"plugin.dir={folder / 'plugin'}",
            f"catalog.config-dir={folder / 'etc/catalog'}",
        ],
        "jvm.config": [*QUICK_START, "-Duser.timezone=UTC", f"-Djava.io.tmpdir={folder}"],
        "catalog/iceberg.properties": [catalog],
    }
    for name, lines in files.items():
        (folder / "etc" / name).write_text("\n".join(lines) + "\n")


class TrinoServer(LoopbackServer):
    """`catalog` is the text of the properties file of its catalog `iceberg`."""

    def __init__(self, catalog: str) -> None:
        prefix = conda_environment("trino", ENVIRONMENT)
        installed = prefix / "opt/trino-server"
        super().__init__()
        self._url = f"http://127.0.0.1:{self.port}/v1"
        _configure(self.folder, installed, self.port, catalog)
        folders = [f"--{name}-dir={self.folder / name}" for name in ("etc", "data")]
        self.launch(  # The launcher becomes the JVM.
            [sys.executable, installed / "bin/launcher.py", "run", *folders],
            {"PATH": f"{prefix}/lib/jvm/bin:{os.environ['PATH']}"},
            self._require_started,
        )

    def sql(self, statement: str) -> list[dict[str, Any]]:
        """Raises PeerError with Trino's message if the statement fails."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        page = self._request(f"{self._url}/statement", statement.encode())
        rows = []
        while "error" not in page or _lacks_a_node(page):
            for values in page.get("data", []):
                cells = zip(page["columns"], values, strict=True)
                rows.append({it["name"]: _decode(v, it["typeSignature"]) for it, v in cells})
            if time.monotonic() > deadline:
                raise PeerError(f"Trino hung on {statement}")
            if _lacks_a_node(page):
                time.sleep(1)
                rows.clear()
                page = self._request(f"{self._url}/statement", statement.encode())
            elif "nextUri" in page:
                page = self._request(page["nextUri"])
            else:
                return rows
        raise PeerError(f"{statement}: {json.dumps(page['error'], indent=1):.4000}")

    def _request(self, url: str, body: bytes | None = None) -> Any:
        request = urllib.request.Request(url, body, HEADERS)
        with _DIRECT.open(request, timeout=TIMEOUT_SECONDS) as reply:
            return json.load(reply)

    def _require_started(self) -> None:
        if self._request(f"{self._url}/info")["starting"]:
            raise ConnectionError("Trino is still starting")
