"""Installs lakepact in each way.

The wheels and the archive come from dist/, where `make test-packages` has put them. The builds from
source use a copy of the checkout that is deleted afterwards.
"""

import os
import shutil
from pathlib import Path

import pytest

from peers.install import conda_environment_at, run
from tests.packages.debian import Debian
from tests.support.checkout import copy_checkout

ENVIRONMENT = Path(os.environ["LAKEPACT_ENV"])


def from_conda_package(checkout, prefix):
    run("make", "-C", checkout, "package")
    # A file that names a folder as a channel is understood by all three installers.
    file = checkout / "user.yml"
    file.write_text(
        f"channels: ['{(checkout / 'dist').as_uri()}', conda-forge, nodefaults]\n"
        "dependencies: [lakepact, gxx=15.3.0]\n"
    )
    conda_environment_at(prefix, file)
    return prefix


def from_git_url(checkout, prefix):
    run(ENVIRONMENT / "bin/python", "-m", "venv", prefix)
    run(prefix / "bin/pip", "install", f"git+{checkout.as_uri()}")
    return ENVIRONMENT


@pytest.fixture(scope="session", params=[from_conda_package, from_git_url])
def installation(request, tmp_path_factory):
    """The prefix that has lakepact, and the one that has its libraries and a compiler."""
    folder = tmp_path_factory.mktemp("installed")
    checkout = copy_checkout(folder / "checkout")
    libraries = request.param(checkout, folder / "prefix")
    shutil.rmtree(checkout)
    yield folder / "prefix", libraries
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def debian(tmp_path_factory):
    root = tmp_path_factory.mktemp("debian")
    yield Debian(root)
    shutil.rmtree(root)
