"""PySpark as a server: a driver whose executors are processes of their own, on loopback."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from peers.install import PeerError, python_environment
from peers.jvm import SOURCES, TIMEOUT_SECONDS, Server, java_home, resolve_jars

ROOT = Path(__file__).resolve().parent.parent
# By release of PySpark, oldest first.
REQUIREMENTS = {
    file.read_text().partition("pyspark==")[2].split()[0]: file
    for file in (ROOT / f"peers/{name}-requirements.txt" for name in ("pyspark", "pyspark-newest"))
}
VERSION = next(iter(REQUIREMENTS))


def paimon_connector(version: str) -> str:
    """The class path of Paimon's own connector for this Spark."""
    return resolve_jars(SOURCES / "spark_paimon/pom.xml", version)


class SparkDriver(Server):
    """Runs `module`, which calls `spark_session.serve`, beside the built `lakepact` package."""

    def __init__(
        self, module: str, *arguments: str, timeout: float = TIMEOUT_SECONDS, version: str = VERSION
    ) -> None:
        python = python_environment(REQUIREMENTS[version])
        package = Path(os.environ["LAKEPACT_BIN"]).parents[1] / "python"
        self._folder = tempfile.TemporaryDirectory(prefix="lakepact-", ignore_cleanup_errors=True)
        variables = {
            "JAVA_HOME": java_home(),
            "PYSPARK_PYTHON": python,
            "PYTHONPATH": f"{package}{os.pathsep}{ROOT}",
            "SPARK_HOME": self._folder.name,
            "SPARK_LOCAL_IP": "127.0.0.1",
        }
        settings = [f"{name}={value}" for name, value in variables.items()]
        super().__init__(["env", *settings, python, "-P", "-m", module, *arguments], timeout)

    def close(self) -> None:
        with suppress(PeerError):
            self.call("stop")
        super().close()
        self._folder.cleanup()
