"""Objects that are stored with a `Content-Encoding`, on stand-ins for the three stores."""

import gzip
import random
import zlib
from functools import partial

import pyarrow as pa
import pytest
import zstandard

from tests.support.project import accepted, column, has_only_attempts
from tests.support.stores import S3, Azure, Google, serving

STORES = {
    "google": ("gs://b", Google),
    "google-no-transform": ("gs://b", partial(Google, cache_control="no-transform")),
    "s3": ("s3://b", S3),
    "azure": ("abfss://c@account", Azure),
}
CODINGS = {
    "gzip": gzip.compress,
    "zstd": zstandard.compress,
    "deflate": zlib.compress,
    "br": lambda content: pa.Codec("brotli", 1).compress(content, asbytes=True),
    "gzip, aws-chunked": gzip.compress,
    "utf-8": bytes,
}


def csv(ids):
    return "".join(f"{each}\n" for each in ["id", *ids]).encode()


def noise(count):
    """Ids that compress so badly that 60,000 of them take several ranges."""
    return sorted(random.Random(count).sample(range(10**15), count))


def ids(report):
    return [row["id"] for row in accepted(report)]


@pytest.fixture
def project(project):
    return project.define(column("id", "integer"))


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("coding", CODINGS)
def test_a_source_and_a_contract_are_read_whole(project, store, coding):
    bucket, stand_in = STORES[store]
    expected = noise(60_000)
    contents = {"in.csv": csv(expected), "c.yaml": project.contract.read_bytes()}
    objects = {name: CODINGS[coding](content) for name, content in contents.items()}
    project.contract, project.source = f"{bucket}/c.yaml", f"{bucket}/in.csv"
    with serving(stand_in(objects, coding)) as env:
        assert ids(project.run(env=env).report) == expected


@pytest.mark.parametrize("count", [0, 1, 10_000])
def test_google_transcodes_a_file_of_any_size_once(project, count):
    google = Google({"in.csv.gz": gzip.compress(csv(range(count)))}, "gzip")
    project.source = "gs://b/in.csv.gz"
    with serving(google) as env:
        assert project.run(env=env).report["rows_read"] == count
    assert google.downloads == ["in.csv.gz"]


def test_google_transcodes_an_empty_export(project):
    objects = {"in/1.jsonl.gz": gzip.compress(b""), "in/2.jsonl.gz": gzip.compress(b'{"id": 1}\n')}
    project.source = "gs://b/in"
    with serving(Google(objects, "gzip")) as env:
        assert ids(project.run(env=env).report) == [1]


def test_google_transcodes_parquet(project):
    expected = noise(60_000)
    content = project.parquet(id=expected).source.read_bytes()
    project.source = "gs://b/in.parquet"
    with serving(Google({"in.parquet": gzip.compress(content)}, "gzip")) as env:
        assert ids(project.run(env=env).report) == expected


def test_a_transcoded_download_that_breaks_off_commits_no_part(project):
    google = Google({"in.csv": gzip.compress(csv(range(10_000)))}, "gzip")

    def answer(request):
        reply = google(request)
        if "alt=media" in request.target:
            reply.headers["content-length"] = len(reply.body)
            reply.body = reply.body[: reply.body.index(b"\n5000\n") + 1]
        return reply

    project.source = "gs://b/in.csv"
    with serving(answer) as env:
        project.run(env=env | {"LAKEPACT_MAX_ATTEMPTS": "1"}, check=2)
    assert has_only_attempts(project.warehouse)


@pytest.mark.parametrize("mode", [[], ["--load-mode", "incremental"]])
@pytest.mark.parametrize(("store", "coding"), [("google", "gzip"), ("s3", "br")])
def test_each_row_is_loaded_once_although_the_listed_size_differs(project, store, coding, mode):
    bucket, stand_in = STORES[store]
    server = stand_in({"in/1.csv": CODINGS[coding](csv(range(500)))}, coding)
    project.source = f"{bucket}/in"
    with serving(server) as env:
        assert ids(project.run(*mode, env=env).report) == list(range(500))
        assert not project.run(*mode, env=env).report["committed"]
        server.objects["in/2.csv"] = CODINGS[coding](csv(range(500, 900)))
        assert ids(project.run(*mode, env=env).report) == list(range(900))
        server.objects["in/2.csv"] = CODINGS[coding](csv(range(500, 1200)))
        assert ids(project.run(*mode, env=env).report) == list(range(1200))


def test_a_wrong_header(project):
    project.source = "s3://b/in.csv"
    with serving(S3({"in.csv": csv([1, 2])}, "gzip")) as env:
        assert project.check(env=env).report["rows_read"] == 2
    with serving(S3({"in.csv": zlib.compress(csv(noise(1000)))[:-100]}, "deflate")) as env:
        assert "Content-Encoding, deflate" in project.check(env=env, check=2).stderr
