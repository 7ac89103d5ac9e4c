"""VS Code, as code-server on loopback, with one extension installed."""

import json
import urllib.request
from collections.abc import Mapping
from pathlib import Path

from peers.install import conda_environment, run
from peers.loopback import LoopbackServer

VERSION = "4.114.0"
ENVIRONMENT = Path(__file__).parent / "vscode/environment.yml"
SETTINGS = {
    # Nothing calls home.
    "telemetry.telemetryLevel": "off",
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "json.schemaDownload.enable": False,
    "npm.fetchOnlinePackageInfo": False,
    "remote.autoForwardPorts": False,
    "workbench.enableExperiments": False,
    # Nothing happens unasked, and little is drawn.
    "breadcrumbs.enabled": False,
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class CodeServer(LoopbackServer):
    """It trusts every workspace. `path` is the PATH that extensions get."""

    def __init__(self, extension: Path, path: str) -> None:
        prefix = conda_environment("code-server", ENVIRONMENT)
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self._write_settings("User", SETTINGS)
        self.configure({})
        # The package's own launcher does not exec, so its process could not be ended by its id.
        command: list[str | Path] = [
            prefix / "bin/node",
            prefix / "share/code-server/out/node/entry.js",
            "--disable-telemetry",
            "--disable-update-check",
            f"--user-data-dir={self.folder / 'data'}",
            f"--extensions-dir={self.folder / 'extensions'}",
        ]
        env = {
            "EXTENSIONS_GALLERY": "{}",
            "HOME": str(self.folder),
            "PATH": path,
            "VSCODE_CLI": "1",  # Or a login shell would choose PATH.
            "XDG_CONFIG_HOME": str(self.folder / "config"),
            "XDG_DATA_HOME": str(self.folder / "share"),
        }
        run(*command, f"--install-extension={extension}", env=env)
        flags = ["--auth=none", "--disable-proxy", "--disable-workspace-trust"]
        self.launch(
            [*command, *flags, f"--bind-addr=127.0.0.1:{self.port}"],
            env,
            lambda: _DIRECT.open(f"{self.url}/healthz", timeout=10).close(),
        )

    def close(self) -> None:
        # The server is a child of the process that we started, and would outlive a kill of that.
        self._process.terminate()
        self._process.wait(timeout=60)
        super().close()

    def configure(self, settings: Mapping[str, object]) -> None:
        """Replaces the settings of the machine. An open window follows them."""
        self._write_settings("Machine", settings)

    def _write_settings(self, scope: str, settings: Mapping[str, object]) -> None:
        file = self.folder / "data" / scope / "settings.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(settings))
