"""The wheel and the archive in a fresh Debian root."""

import ssl
import time
from contextlib import contextmanager
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

from peers.install import run
from tests.packages.dist import ARCHIVE, NAME, WHEEL_311, WHEEL_ABI3
from tests.support.cli import ROOT
from tests.support.http_server import serve
from tests.support.stores import S3, Azure, Google, aimed_at

PAGES = [ROOT / "docs/start/tutorial.md", ROOT / "docs/start/python-tutorial.md"]
TRUST_STORE = "etc/ssl/certs/ca-certificates.crt"
CONTRACT = """\
apiVersion: v3.1.0
kind: DataContract
id: visits
version: 1.0.0
status: active
schema:
  - name: visits
    properties:
      - {name: city, logicalType: string}
      - name: seen
        logicalType: timestamp
        logicalTypeOptions: {timezone: true, defaultTimezone: Europe/Berlin}
"""
VISIT = b"city,seen\nBern,2025-07-01 12:00:00\n"
STORES = {
    "s3": ("s3://bucket/visits.csv", S3),
    "azure": ("abfss://bucket@account.dfs.core.windows.net/visits.csv", Azure),
    "google": ("gs://bucket/visits.csv", Google),
}
# The same work from each front: it loads $1 into the warehouse $2, with the encoding $3.
COMMAND = '{} run --contract visits.yaml --source "$1" --warehouse "$2" ${{3:+--encoding "$3"}}'
FRONTS = {
    "wheel": COMMAND.format("lakepact"),
    "archive": COMMAND.format(f"{NAME}/bin/lakepact"),
    "python": """python -c '
import sys, lakepact
source, warehouse, encoding = sys.argv[1:]
try:
    lakepact.run("visits.yaml", source, warehouse=warehouse, encoding=encoding or None)
except lakepact.Error as error:
    print(error, file=sys.stderr)
    sys.exit(2)' "$@"
    """,
}


@pytest.fixture(scope="module")
def seconds_to_install(debian):
    debian.copy(WHEEL_311, WHEEL_ABI3)
    debian.copy(ROOT / "scripts/run_page.py", *PAGES)
    (debian.home / "visits.yaml").write_text(CONTRACT)
    start = time.monotonic()
    debian.sh("python3 -m venv venv; pip install --no-index --find-links . lakepact")
    return time.monotonic() - start


@pytest.fixture(scope="module")
def system(debian, seconds_to_install):
    debian.copy(ARCHIVE)
    debian.sh(f"tar -xzf {ARCHIVE.name}")
    return debian


def test_the_wheel_installs_and_both_tutorials_run_within_a_minute(debian, seconds_to_install):
    assert debian.sh("command -v cc gcc g++ conda micromamba || true") == ""
    start = time.monotonic()
    for page in PAGES:
        debian.sh(f"python run_page.py {page.name}")
    seconds = seconds_to_install + time.monotonic() - start
    print(f"{seconds:.1f} s in all, of which {seconds_to_install:.1f} s to install")
    assert seconds < 60


def test_the_archive_runs_the_tutorial_through_a_link(system):
    system.sh(f"mkdir linked; ln -s ../{NAME}/bin/lakepact linked/")
    system.sh("python3 run_page.py tutorial.md", env={"PATH": "/home/user/linked:/usr/bin"})


@pytest.fixture(params=FRONTS)
def load(request, system, tmp_path):
    """Loads a source with one front, and gives the table's rows or the error."""

    def load(source, encoding="", *, check=0, env=None):
        work = f"set -- '{source}' {tmp_path.name} '{encoding}'; {FRONTS[request.param]}"
        output = system.sh(f"rm -rf {tmp_path.name}; {work}", env=env, check=check)
        if check:
            return output
        sql = "SELECT city, strftime(timezone('Asia/Tokyo', seen), '%H:%M') FROM visits"
        query = f'lakepact query --warehouse {tmp_path.name} --format csv "{sql}"'
        return system.sh(query).splitlines()[1:]

    return load


def test_a_named_time_zone_and_a_windows_1252_file(system, load):
    text = "city,seen\nKöln €,2025-07-01 12:00:00\nŽiar,2025-01-01 12:00:00\n"
    (system.home / "western.csv").write_bytes(text.encode("windows-1252"))
    assert load("western.csv", "windows-1252") == ["Köln €,19:00", "Žiar,20:00"]


@pytest.mark.parametrize("write", [pyarrow.orc.write_table, pyarrow.parquet.write_table])
def test_the_timestamps_of_typed_files(system, load, write):
    seen = pa.array([datetime(2025, 7, 1, 10, tzinfo=UTC)], pa.timestamp("ms", "America/Lima"))
    write(pa.table({"city": ["Lima"], "seen": seen}), system.home / "typed")
    assert load("typed") == ["Lima,19:00"]


@pytest.fixture(scope="module")
def tls(system):
    """A server's context, whose certificate is /home/user/store.crt."""
    key, certificate = system.root / "root/store.key", system.home / "store.crt"
    flags = "req -x509 -newkey ed25519 -nodes -subj /CN=store -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *flags.split(), "-keyout", key, "-out", certificate)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


@pytest.fixture(params=STORES)
def store(request, tls):
    """The location of a file in an HTTPS store, and the variables that lead there."""
    location, kind = STORES[request.param]
    with serve(kind({"visits.csv": VISIT}), tls) as port:
        env = {
            name: value.replace("http://", "https://")
            for name, value in aimed_at(port).items()
            if name.startswith(("AWS_", "AZURE_", "STORAGE_"))
        }
        yield location, env | {"LAKEPACT_MAX_ATTEMPTS": "1"}


@contextmanager
def changed(system, script):
    """Lets root change /etc for a while."""
    system.sh(f"cp -a /etc /etc.kept; {script}", user="root")
    try:
        yield
    finally:
        system.sh("rm -r /etc; mv /etc.kept /etc", user="root")


@pytest.fixture(scope="module")
def trusting(system, tls):
    """A trust store to which Debian's own tool has added the certificate."""
    script = "cp store.crt /usr/local/share/ca-certificates; update-ca-certificates"
    with changed(system, f"{script}; cp /{TRUST_STORE} trusting.crt"):
        return "trusting.crt"


@pytest.mark.parametrize("path", [TRUST_STORE, "etc/pki/tls/certs/ca-bundle.crt"])
def test_an_https_store_that_the_system_trusts(system, load, store, trusting, path):
    location, env = store
    with changed(system, f"rm -r /etc/ssl; install -D -m 644 {trusting} /{path}"):
        assert load(location, env=env) == ["Bern,19:00"]


def test_an_unknown_certificate_is_refused_until_a_variable_names_it(load, store):
    location, env = store
    assert "certificate" in load(location, env=env, check=2)
    assert load(location, env=env | {"SSL_CERT_FILE": "store.crt"}) == ["Bern,19:00"]


@pytest.mark.parametrize("load", ["archive"], indirect=True)
def test_a_system_without_a_trust_store_uses_the_bundled_one(system, load, store):
    location, env = store
    bundled = f"{NAME}/share/cacert.pem"
    system.sh(f"cp {bundled} mozilla.pem")
    with changed(system, "rm -r /etc/ssl"):
        assert "certificate" in load(location, env=env, check=2)
        system.sh(f"cat store.crt >> {bundled}")
        assert load(location, env=env) == ["Bern,19:00"]
    system.sh(f"mv mozilla.pem {bundled}")
