"""What `make wheel` and `make archive` have left."""

from tests.support.cli import ROOT, lakepact

DIST = ROOT / "dist"
NAME = f"lakepact-{lakepact('--version').stdout.split()[1]}"
WHEEL_311 = DIST / f"{NAME}-cp311-cp311-manylinux_2_28_x86_64.whl"
WHEEL_ABI3 = DIST / f"{NAME}-cp312-abi3-manylinux_2_28_x86_64.whl"
ARCHIVE = DIST / f"{NAME}-linux-x86_64.tar.gz"
