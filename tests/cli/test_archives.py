"""zip and tar archives, bzip2 and xz as sources."""

import bz2
import gzip
import io
import json
import lzma
import os
import tarfile
import time
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from tests.support.archives import tarred, zipped
from tests.support.cli import lakepact
from tests.support.landing import Shop, rows
from tests.support.project import accepted, column, has_only_attempts, quarantined, tree


def csv(*ids, amount=1):
    return "".join(f"{line}\n" for line in ["id,day,amount", *rows("a", ids, amount)]).encode()


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


TWO = {"part-1.csv": csv(1, 2), "März/part-2.csv": csv(3)}
PACKED = {
    "a.zip": zipped(TWO),
    "stored.ZIP": zipped(TWO, zipfile.ZIP_STORED),
    "bzip2.zip": zipped(TWO, zipfile.ZIP_BZIP2),
    "lzma.zip": zipped(TWO, zipfile.ZIP_LZMA),
    "a.zip.gz": gzip.compress(zipped(TWO)),
    "a.tar": tarred(TWO),
    "gnu.tar": tarred(TWO, layout=tarfile.GNU_FORMAT),
    "joined.tar": tarred({"1.csv": csv(1, 2)}) + tarred({"2.csv": csv(3)}),
    "inner.tar": tarred({"1.csv.gz": gzip.compress(csv(1)), "2.csv.xz": lzma.compress(csv(2, 3))}),
    "a.tgz": tarred(TWO, "gz"),
    "a.tar.bz2": tarred(TWO, "bz2"),
    "a.tar.xz": tarred(TWO, "xz"),
    "a.csv.bz2": bz2.compress(csv(1, 2, 3)),
    "a.csv.xz": lzma.compress(csv(1, 2, 3)),
    "joined.csv.bz2": bz2.compress(csv(1)) + bz2.compress(b"2,a,1\n3,a,1\n"),
    "joined.csv.xz": lzma.compress(csv(1)) + lzma.compress(b"2,a,1\n3,a,1\n"),
    "a.parquet.xz": lzma.compress(parquet(id=[1, 2, 3], day=["a"] * 3, amount=[1] * 3)),
    "zip-without-extension": zipped(TWO),
}
KINDS = ["a.zip", "a.tar", "a.tgz", "a.tar.bz2", "a.tar.xz", "a.csv.bz2", "a.csv.xz"]


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path).allow(10)


@pytest.mark.parametrize("name", PACKED)
def test_every_row_is_loaded(shop, name):
    shop.file(name, PACKED[name]).run()
    assert shop.ids() == [1, 2, 3]


@pytest.mark.parametrize("name", ["a.zip", "a.tar.xz", "a.csv.bz2"])
def test_standard_input_init_and_table_write(shop, name):
    with shop.file(name, PACKED[name]).source.open("rb") as file:
        shop.table("write", "--source", "-", stdin=file)
    assert shop.ids() == [1, 2, 3]
    (asset,) = yaml.safe_load(lakepact("init", "--from", shop.source).stdout)["schema"]
    assert [each["name"] for each in asset["properties"]] == ["id", "day", "amount"]


@pytest.mark.parametrize("compress", [bz2.compress, lzma.compress])
def test_an_empty_stream_is_an_empty_file(shop, compress):
    shop.drop("a.csv", "1,a,1").put("b.csv.xz", compress(b"")).run()
    assert shop.ids() == [1]


def test_rows_are_numbered_through_the_members_in_the_order_of_their_names(shop):
    many = range(100, 100_100)
    members = {"p-10.csv": csv(4, amount=50), "p-9.csv": csv(*many), "p-1.csv": csv(1) + b"2\n"}
    report = shop.file("a.tar", tarred(members)).run().report
    assert [(row["_row"], row["_source"]) for row in quarantined(report)] == [
        (2, str(shop.source)),
        (100_003, str(shop.source)),
    ]
    assert "a.tar/p-1.csv, line 3" in str(report["diagnostics"])


def test_what_is_no_data_is_passed_over(shop):
    others = ["README.md", "__MACOSX/._a.csv", "out/_SUCCESS", ".hidden/b.csv", "SHA256SUMS"]
    members = {"out/": "", **dict.fromkeys(others, "x"), "./out/a.csv": csv(1)}
    shop.file("a.zip", zipped(members)).run()
    assert shop.ids() == [1]


def test_no_member_is_written_under_its_own_name(shop, tmp_path):
    scratch = tmp_path / "deep/scratch"
    scratch.mkdir(parents=True)
    shop.file("a.tar", tarred({"../up.csv": csv(1), f"{tmp_path}/absolute.csv": csv(2)}))
    before = tree(tmp_path)
    checked = shop.check(cwd=scratch, env=os.environ | {"TMPDIR": str(scratch)})
    assert checked.report["rows_accepted"] == 2
    assert tree(tmp_path) == before


def test_partition_folders_inside_are_columns_and_messages_leave_out_their_values(shop):
    members = {f"day=d{n}/p.parquet": parquet(id=[n], amount=[1]) for n in (1, 2)}
    shop.file("a.tar", tarred(members)).run()
    assert shop.values("day") == ["d1", "d2"]
    refused = shop.file("b.tar", tarred({"day=secret/p.parquet": "x"})).run(check=2)
    assert "b.tar/day=*/p.parquet" in refused.stderr
    assert "secret" not in refused.stderr + refused.stdout


def test_the_keys_of_all_json_members_count(project):
    members = {"1.jsonl": '{"id": 1}\n', "2.jsonl": '{"id": 2, "note": "b"}\n'}
    project.define(column("id", "integer"), column("note")).file("a.zip", zipped(members))
    assert accepted(project.run().report) == [{"id": 1, "note": None}, {"id": 2, "note": "b"}]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("people.csv", "id,name\n9,Ann\n", "does not have the same columns as a.csv"),
        ("more.jsonl", '{"id": 9}\n', "is not of the same format as a.csv"),
        ("more.txt", csv(9), "is not of the same format as a.csv"),
        ("inner.zip", zipped(TWO), "is an archive in an archive"),
    ],
)
def test_members_that_are_not_of_one_table_need_a_choice(shop, name, content, problem):
    refused = shop.file("a.zip", zipped({"a.csv": csv(1), name: content})).run(check=2)
    assert f"a.zip/{name} {problem}" in refused.stderr
    assert "--member" in refused.stderr
    assert "holds no data file that matches" in shop.run("--member", "b*", check=2).stderr
    shop.run("--member", "a*")
    assert shop.ids() == [1]


def test_chosen_members_may_differ_in_their_columns(shop):
    shop.file("a.zip", zipped({"1.csv": "id,amount\n1,1\n", "2.csv": csv(2)})).run("--member", "*")
    assert shop.values("day") == [None, "a"]


def test_a_merge_keeps_the_column_that_a_member_lacks(shop):
    shop.allow(10, keyed=True).give("1,a,1", "2,a,1").run()
    members = {"1.csv": "id,amount\n1,5\n", "2.csv": "id,day,amount\n2,,6\n"}
    shop.file("a.tar", tarred(members)).run("--member", "*")
    assert (shop.values("day"), shop.values("amount")) == (["a", None], [5, 6])


@pytest.mark.parametrize("command", [Shop.run, Shop.load, Shop.write])
def test_another_member_of_a_loaded_archive_is_new(shop, command):
    shop.put("a.zip", zipped(TWO))
    for member in ("part-1.csv", "part-2.csv", "part-2.csv"):
        command(shop, "--member", member)
    assert shop.ids() == [1, 2, 3]


@pytest.mark.parametrize("command", [Shop.run, Shop.load])
@pytest.mark.parametrize("first", [[], ["--member", "jan.csv"], ["--member", "j*"]])
def test_a_loaded_archive_need_not_have_the_member_of_a_new_one(shop, command, first):
    command(shop.put("a.tar", tarred({"jan.csv": csv(1)})), *first)
    shop.put("b.tar", tarred({"feb.csv": csv(2), "z.csv": "k\n1\n"}))
    for _ in range(2):
        command(shop, "--member", "feb.csv")
    assert shop.ids() == [1, 2]


@pytest.mark.parametrize("command", [Shop.run, Shop.load])
def test_some_members_of_an_archive_that_was_loaded_whole_are_not_new(shop, command):
    command(shop.put("a.tar", tarred({"p-1.csv": csv(1), "q.csv": csv(2)})))
    shop.put("b.tar", tarred({"p-2.csv": csv(3), "z.csv": "k\n1\n"}))
    command(shop, "--member", "p-*")
    assert shop.ids() == [1, 2, 3]


def test_a_masked_partition_folder_inside_leaves_no_trace(shop):
    members = {"day=secret/p.csv": "id,amount\n1,1\n2,50\n3\n"}
    result = shop.file("a.tar", tarred(members)).run("--mask", "day=redact")
    assert "secret" not in f"{result} {accepted(result.report)} {quarantined(result.report)}"
    assert not any(b"secret" in content for content in tree(shop.warehouse).values())


def test_a_document_beside_the_data_is_no_archive(shop):
    shop.drop("a.csv", "1,a,1").put("b.docx", zipped(TWO)).put("c.docx", zipped(TWO)[:40]).run()
    assert shop.ids() == [1]


def test_a_member_without_a_known_extension_takes_the_stated_format(shop):
    assert "--source-format" in shop.file("a.zip", zipped({"a.txt": csv(1)})).run(check=2).stderr
    shop.run("--source-format", "csv")
    assert shop.ids() == [1]


def test_a_data_package_names_the_member(shop):
    fields = [{"name": name} for name in ("id", "day", "amount")]
    resource = {"name": "t", "path": "a.zip", "compression": "zip", "innerPath": "part-1.csv"}
    package = {"resources": [resource | {"schema": {"fields": fields}}]}
    shop.file("a.zip", zipped(TWO)).file("datapackage.json", json.dumps(package))
    report = lakepact("check", "--contract", shop.source, "--format", "json").report
    assert report["rows_accepted"] == 2


def with_link():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        entry = tarfile.TarInfo("a.csv")
        entry.type, entry.linkname = tarfile.SYMTYPE, "elsewhere.csv"
        archive.addfile(entry)
    return file.getvalue()


def marked_as_encrypted():
    content = bytearray(zipped({"a.csv": csv(*range(50))}))
    content[6] |= 1
    content[content.index(b"PK\1\2") + 8] |= 1
    return bytes(content)


REFUSED = {
    "is a link or a device": with_link(),
    "it is encrypted": marked_as_encrypted(),
    "is in the archive twice": tarred({"a.csv": csv(1), "./a.csv": csv(2)}),
    "holds no data file": zipped({}),
}


@pytest.mark.parametrize("problem", REFUSED)
def test_an_archive_whose_rows_are_in_doubt_is_refused(shop, problem):
    assert problem in shop.file("a.zip", REFUSED[problem]).run(check=2).stderr


@pytest.mark.parametrize(
    "mark", ["_delta_log/0.json", "t/.hoodie/x", "t/schema/schema-0", "metadata/v1.metadata.json"]
)
def test_the_files_of_a_table_are_refused_even_if_chosen(shop, mark):
    shop.file("a.zip", zipped({"p.csv": csv(1), mark: "{}"}))
    assert "holds a table" in shop.run("--member", "*.csv", check=2).stderr


@pytest.mark.parametrize("name", KINDS)
def test_a_file_that_is_cut_off_commits_nothing(shop, name):
    content = PACKED[name]
    # The first member of the plain tar archive ends at byte 1024.
    ends = [700, 1024] if name == "a.tar" else [len(content) // 2, len(content) - 3]
    for end in [3, 9, *ends]:
        refused = shop.file(name, content[:end]).run(check=2)
        assert f"cannot read {shop.source}" in refused.stderr
    assert has_only_attempts(shop.warehouse)


@pytest.mark.parametrize("name", ["stored.ZIP", "a.tar", "a.tgz", "a.csv.bz2", "joined.csv.bz2"])
def test_a_changed_byte_is_noticed(shop, name):
    content = bytearray(PACKED[name])
    marks = {"stored.ZIP": b"3,a,1", "a.tar": b"ustar", "joined.csv.bz2": b"BZh"}
    content[content.rindex(marks[name]) if name in marks else -6] ^= 1
    assert "is damaged" in shop.file(name, bytes(content)).run(check=2).stderr


def expanding(name):
    """A small file that holds 300 MiB."""
    block = b"1,a,1\n" * ((1 << 20) // 6)
    if name == "a.parquet.bz2":
        return bz2.compress(bytes(4 << 20)) * 75
    if name == "a.tgz":
        entry = tarfile.TarInfo("a.csv")
        entry.size = 300 * len(block)
        return gzip.compress(entry.tobuf()) + gzip.compress(block) * 300
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(3):
            with archive.open(f"{number}.csv", "w") as member:
                member.writelines([csv(), *[block] * 100])
    return file.getvalue()


@pytest.mark.parametrize("name", ["a.zip", "a.tgz", "a.parquet.bz2"])
def test_a_file_that_expands_past_the_limit_is_refused_quickly(shop, name):
    shop.file(name, expanding(name))
    started = time.monotonic()
    refused = shop.run(check=2)
    assert "expands to more than 256 MiB and more than 200 times its size" in refused.stderr
    assert time.monotonic() - started < 30


@pytest.mark.parametrize("name", KINDS)
def test_an_incremental_load_takes_it_once_it_is_whole_and_only_once(shop, name):
    shop.drop("0.csv", "0,a,1").put(name, PACKED[name][:40]).load()
    assert shop.ids() == [0]
    shop.put(name, PACKED[name]).load()
    shop.load()
    assert shop.ids() == [0, 1, 2, 3]


def test_a_replay_finds_the_rows_of_the_chosen_members(shop):
    members = {"p-2.csv": csv(3, amount=50), "other.jsonl": "{}", "p-1.csv": csv(1, 2)}
    shop.put("a.zip", zipped(members)).load("--member", "p-*")
    assert shop.ids() == [1, 2]
    shop.allow(99).replay()
    assert shop.ids() == [1, 2, 3]
