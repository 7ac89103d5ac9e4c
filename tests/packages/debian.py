"""A Debian system in a folder: Python 3.11 and the trust store, but no compiler and no conda."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from peers.install import PeerError, cached, run

BOOTSTRAP = ["--variant=minbase", "--include=ca-certificates,python3-venv", "bookworm"]


def bootstrap(folder):
    if os.geteuid() != 0 or not shutil.which("debootstrap"):
        raise PeerError("making a Debian root needs debootstrap, and must be done as root")
    run("debootstrap", *BOOTSTRAP, folder)
    shutil.rmtree(folder / "var/cache/apt/archives")
    # Container images often lack the time zones and glibc's character sets.
    shutil.rmtree(folder / "usr/share/zoneinfo")
    shutil.rmtree(folder / "usr/lib/x86_64-linux-gnu/gconv")


def pypi_wheels(*requirements):
    """The files that pip needs to install these in Python 3.11 with no network."""

    def download(folder):
        flags = ["--only-binary=:all:", "--python-version=3.11", "--dest", folder]
        run(sys.executable, "-m", "pip", "download", *flags, *requirements)

    return cached("wheels", requirements, download).glob("*.whl")


class Debian:
    """Commands run as `nobody` in /home/user, with /home/user/venv/bin on PATH."""

    def __init__(self, root):
        self.root = root
        run("cp", "--archive", f"{cached('debian', BOOTSTRAP, bootstrap)}/.", root)
        self.home = root / "home/user"
        self.home.mkdir()
        shutil.chown(self.home, "nobody")

    def copy(self, *files):
        for file in files:
            shutil.copyfile(file, self.home / Path(file).name)

    def sh(self, script, *, env=None, user="nobody", check=0):
        """Returns standard output, or standard error if `check` expects a failure."""
        settings = {
            "HOME": "/home/user",
            "PATH": "/home/user/venv/bin:/usr/sbin:/usr/bin",
            **(env or {}),
        }
        command = ["unshare", "--pid", "--fork", "--kill-child", f"--mount-proc={self.root}/proc"]
        command += ["chroot", f"--userspec={user}", self.root, "env", "-i", "--chdir=/home/user"]
        command += [f"{name}={value}" for name, value in settings.items()]
        done = subprocess.run([*command, "bash", "-ec", script], capture_output=True, text=True)
        assert done.returncode == check, done.stdout + done.stderr
        return done.stderr if check else done.stdout
