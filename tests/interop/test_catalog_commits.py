"""`Catalog::Load` and `Catalog::Commit` against each catalog, through tests/drivers/catalog.cc."""

from contextlib import ExitStack, closing

import pytest
from pyiceberg.table import StaticTable

from peers.jvm import PeerError, Server
from tests.interop.http_front import Front
from tests.interop.registered_table import RegisteredTable, new_database, pairs
from tests.interop.test_hive import lossy_proxy
from tests.support.cli import PROGRAM


class Writer:
    """Commits on top of what it loaded last."""

    def __init__(self, server, kind, database, options):
        self._server = server
        options = {f"metadata.iceberg.{key}": value for key, value in options.items()}
        self._place = {"kind": kind, "database": database, "options": options}

    def load(self):
        location = self._server.call("load", **self._place)
        return location and [row[0] for row in pairs(StaticTable.from_metadata(location).scan())]

    def commit(self, file):
        return self._server.call("commit", file=file.as_uri(), **self._place)


@pytest.fixture
def files(tmp_path):
    """Three successive metadata files of one Iceberg table."""
    table = RegisteredTable(tmp_path)
    table.create()
    versions = []
    for row in (1, 2, 3):
        table.put((row, "a"))
        versions.append(table.metadata_file())
    return versions


@pytest.fixture
def connect(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    database = new_database()
    with ExitStack() as stack:

        def connect(kind, options):
            server = stack.enter_context(closing(Server([PROGRAM.with_name("driver-catalog")])))
            return Writer(server, kind, database, options)

        yield connect


def race(first, second, files):
    assert first.load() is None
    assert first.commit(files[0])
    assert not second.commit(files[1])
    assert first.load() == second.load() == [1]
    assert first.commit(files[1])
    assert not second.commit(files[2])
    assert second.load() == [1, 2]
    assert second.commit(files[2])
    assert first.load() == [1, 2, 3]


def test_hive(metastore, connect, files):
    race(connect("hive", {"uri": metastore.uri}), connect("hive", {"uri": metastore.uri}), files)


def test_hive_finds_a_commit_whose_reply_was_lost(metastore, connect, files):
    unanswered = ["create_table", "alter_table_with_environment_context"]
    with lossy_proxy(metastore.uri, unanswered) as uri:
        writer = connect("hive", {"uri": uri})
        for count, file in enumerate(files, start=1):
            assert writer.commit(file)
            assert len(writer.load()) == count
    assert unanswered == []


def test_glue(glue, connect, files, monkeypatch):
    for name, value in glue.environment(glue.port).items():
        monkeypatch.setenv(name, value)
    race(connect("glue", {}), connect("glue", {}), files)


def test_glue_tells_a_refusal_from_silence(glue, connect, files, monkeypatch):
    def answer_updates(reply):
        front.answer = lambda request: (
            reply if request.headers["x-amz-target"].endswith("UpdateTable") else forward(request)
        )

    with closing(Front(glue.port)) as front:
        forward = front.forward
        for name, value in glue.environment(front.port).items():
            monkeypatch.setenv(name, value)
        writer = connect("glue", {})
        assert writer.commit(files[0])
        writer.load()
        answer_updates((400, {"__type": "AccessDeniedException"}))
        with pytest.raises(PeerError, match=r"^io.*AccessDenied"):
            writer.commit(files[1])
        answer_updates((500, {"__type": "InternalServiceException"}))
        with pytest.raises(PeerError, match=r"^commit-unknown"):
            writer.commit(files[1])


def test_rest(rest_catalog, connect, files):
    options = {"rest.uri": rest_catalog.uri}
    race(connect("rest", options), connect("rest", options), files)


def test_rest_does_not_take_silence_for_failure(rest_catalog, connect, files):
    def swallow(request):
        front.forward(request)
        return 502, {}

    with closing(Front(rest_catalog.port)) as front:
        writer = connect("rest", {"rest.uri": front.uri})
        assert writer.commit(files[0])
        writer.load()
        front.once(lambda request: request.method == "POST", swallow)
        with pytest.raises(PeerError, match=r"^commit-unknown"):
            writer.commit(files[1])
        assert writer.load() == [1, 2]
