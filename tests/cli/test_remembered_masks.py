"""A target's masks, salt and key bind every writer."""

import json

import pytest

from tests.support.masked import KEY, REDACTED, SALT, Lake, digest, text
from tests.support.project import column

MERGE = {"primary_key": ["v"], "materialization": {"strategy": "merge"}}


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path)


@pytest.mark.parametrize(
    ("field", "read", "stored"),
    [
        (text("v", "redact"), "v", REDACTED),
        (text("v", "nullify"), "v", None),
        (text("v", "hash"), "v", digest("abcdef")),
        (text("v", "partial"), "v", "a****f"),
        (text("v", "partial", masking_format="{first2}*"), "v", "ab*"),
        (text("v", "encrypt"), "decrypt(v)", "abcdef"),
    ],
)
def test_every_writer_applies_the_mask(lake, field, read, stored):
    lake.run(lake.contract("t", field), lake.csv("id,v", "1,abcdef"))
    lake.write("t", lake.csv("id,v,more", "2,abcdef,x"))
    lake.run(lake.contract("t", text("v")), lake.csv("id,v", "3,abcdef", "bad,abcdef"))
    lake.run(lake.contract("t", text("v", pii=True)), lake.csv("id,v", "4,abcdef"))
    assert lake.values("t", read) == [stored] * 4
    assert lake.values("t_quarantine", read) == [stored]


def test_a_table_has_the_masks_of_the_contract_that_creates_it(lake):
    lake.command("table", "create", "t", "--contract", lake.contract("t", text("v", "hash")))
    lake.write("t", lake.csv("id,v", "1,a"), salt=None, check=2)
    lake.write("t", lake.csv("id,v", "1,a"))
    assert lake.values("t") == [digest("a")]


def test_a_nested_mask_follows_a_rename(lake, project):
    def define(name, **keys):
        card = column(name, "object", id="c", properties=[column("number", **keys)])
        return project.define(column("id", "integer"), card)

    define("card", masking="hash").jsonl({"id": 1, "card": {"number": "1"}})
    lake.run(project.contract, project.source)
    define("pay").jsonl({"id": 2, "pay": {"number": "2"}})
    lake.run(project.contract, project.source)
    lake.write("t", project.jsonl({"id": 3, "pay": {"number": "3"}}).source)
    assert lake.values("t", "pay.number") == [digest(each) for each in "123"]


@pytest.mark.parametrize(("masking", "flags"), [("none", []), (None, ["--mask", "v=none"])])
def test_naming_none_takes_the_mask_off(lake, masking, flags):
    lake.run(lake.contract("t", text("v", "redact")), lake.csv("id,v", "1,a"))
    lake.run(lake.contract("t", text("v", masking)), lake.csv("id,v", "2,b"), *flags)
    lake.write("t", lake.csv("id,v", "3,c"))
    assert lake.values("t") == [REDACTED, "b", "c"]


@pytest.mark.parametrize(("before", "after"), [(None, "redact"), ("encrypt", "hash")])
def test_a_new_mask_waits_for_the_stored_rows(lake, before, after):
    first = lake.csv("id,v", "1,a")
    lake.run(lake.contract("t", text("v", before)), first)
    masked = lake.contract("t", text("v", after))
    for source in (lake.csv("id,v", "2,b"), first):
        message = lake.run(masked, source, check=1).stderr
        assert f"lakepact table mask default.t --mask v={after}" in message
    lake.command("table", "mask", "default.t", "--mask", f"v={after}")
    lake.run(masked, lake.csv("id,v", "2,a"))
    assert lake.values("t") == [REDACTED if after == "redact" else digest("a")] * 2


def test_a_new_column_may_have_a_mask(lake):
    lake.run(lake.contract("t"), lake.csv("id", "1"))
    lake.run(lake.contract("t", text("v", "hash")), lake.csv("id,v", "2,a"))
    assert lake.values("t") == [None, digest("a")]


@pytest.mark.parametrize(
    ("masking", "other"),
    [
        ("hash", {"salt": "another"}),
        ("hash", {"salt": None}),
        ("hash", {"salt": None, "unsalted": "true"}),
        ("encrypt", {"key": KEY[::-1]}),
        ("encrypt", {"key": None}),
    ],
)
def test_another_secret_is_refused(lake, masking, other):
    contract = lake.contract("t", text("v", masking))
    lake.run(contract, lake.csv("id,v", "1,a"))
    more = lake.csv("id,v", "2,b")
    assert "error[mask-key]: default.t was" in lake.run(contract, more, check=2, **other).stderr
    assert "error[mask-key]: default.t was" in lake.write("t", more, check=2, **other).stderr
    assert len(lake.values("t")) == 1


def test_a_check_value_costs_more_for_a_weak_salt_and_differs_by_table(lake):
    checks = []
    for table, salt in [("a", SALT), ("b", SALT), ("c", "our company's very own long salt 2024")]:
        lake.run(lake.contract(table, text("v", "hash")), lake.csv("id,v", "1,a"), salt=salt)
        checks.append(lake.options(table)["lakepact.salt-check"].split(":"))
    assert [check[1] for check in checks] == ["7", "7", "14"]
    assert checks[0][3] != checks[1][3]


@pytest.mark.parametrize("writer", ["run", "write"])
def test_an_older_table_learns_only_what_fits_its_values(lake, writer):
    contract = lake.contract("t", text("v", "hash"), text("e", "encrypt"), **MERGE)
    bare = {"salt": None, "unsalted": "true"}
    lake.run(contract, lake.csv("id,v,e", "1,a,x"), **bare)
    lake.forget_checks("t")

    def write(**options):
        rows = lake.csv("id,v,e", "2,a,y")
        return getattr(lake, writer)(contract if writer == "run" else "t", rows, **options).stderr

    assert "LAKEPACT_PII_UNSALTED=true" in write(salt=None, check=2)
    assert "was hashed without a salt" in write(check=2)
    assert "another key" in write(key=KEY[::-1], check=2, **bare)
    assert "lakepact.key-check" not in lake.options("t")
    write(**bare)
    assert lake.values("t") == [digest("a", "")]
    assert lake.options("t")["lakepact.salt-check"] == "unsalted"
    assert lake.options("t")["lakepact.key-check"].startswith("scrypt:")


def test_an_older_table_learns_its_salt(lake):
    contract = lake.contract("t", text("v", "hash"), **MERGE)
    lake.run(contract, lake.csv("id,v", "1,a"))
    lake.forget_checks("t")
    lake.run(contract, lake.csv("id,v", "2,a"))
    lake.run(contract, lake.csv("id,v", "3,a"), salt="another", check=2)
    assert lake.values("t", "id") == [2]


def test_a_value_like_a_hash_is_no_stored_key(lake):
    contract = lake.contract("t", text("v", "hash"), primary_key=["v"])
    lake.run(contract, lake.csv("id,v", "1,a"))
    lake.run(contract, lake.csv("id,v", f"2,{digest('a')}", "3,a"))
    assert lake.values("t") == [digest("a"), digest(digest("a"))]
    assert lake.values("t_quarantine", "id") == ["3"]


def test_files_remember_too(lake):
    target = lake.folder / "out.csv"

    def run(field, row, *flags, **options):
        settings = {"target_path": str(target), "format": "csv"}
        contract = lake.contract("t", field, materialization=settings)
        return lake.run(contract, lake.csv("id,v", row), *flags, **options).stderr

    run(text("v", "hash"), "1,a")
    run(text("v"), "2,b")
    assert "another salt" in run(text("v"), "3,c", salt="another", check=2)
    assert "cannot be masked in place" in run(text("v", "redact"), "3,c", check=1)
    assert target.read_text().replace('"', "").split()[1:] == [
        f"1,{digest('a')}",
        f"2,{digest('b')}",
    ]
    lake.run(lake.contract("silver", text("v", "hash")), target)
    assert lake.values("silver") == [digest("a"), digest("b")]
    run(text("v", "redact"), "4,d", "--strategy", "overwrite", "--allow-shrink")
    assert REDACTED in target.read_text()


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_older_files_are_judged_by_their_values(lake, kind):
    def run(*more, **options):
        settings = {"target_path": str(lake.folder / "out"), "format": kind}
        fields = [text("v", "hash"), text("e", "encrypt"), text("p", "partial"), text("n", *more)]
        contract = lake.contract("t", *fields, materialization=settings)
        rows = lake.csv("id,v,e,p,n", f"{lake.files},a,b,cdef,g", "0,,,,")
        return lake.run(contract, rows, **options).stderr

    bare = {"salt": None, "unsalted": "true"}
    run(**bare)
    record = lake.folder / ".out.lakepact/last"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"properties": {}}))
    assert 'hold "n" with the mask none' in run("redact", check=1, **bare)
    assert "another key" in run(key=KEY[::-1], check=2, **bare)
    assert "without a salt" in run(check=2)
    run(**bare)
    assert "unsalted" in record.read_text()
