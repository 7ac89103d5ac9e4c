"""`table purge` finds a person's rows in which the value is absent, older or in another form."""

import hashlib
import os
import struct

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.decoding import traces
from tests.support.tables import diagnostic_codes

ANN = "ann@example.com"
BY_EMAIL = f"email = '{ANN}'"
KEY = {"LAKEPACT_PII_KEY": "k7Qp2Lm9Xz4Vb8Nc3Rt6Yw1Hs5Jd0Fg7Aa"}
MERGE = {"primary_key": ["id"], "materialization": {"strategy": "merge"}}
ADULTS = {"quality": {"row_rules": [{"name": "adult", "sql": "age IS NULL OR age >= 18"}]}}
HEADER = "id,email,city,age"


class People:
    def __init__(self, folder):
        self.folder = folder
        self.warehouse = folder / "warehouse"
        (folder / "in").mkdir()

    def __call__(self, *arguments, check=0):
        options = {"check": check, "env": os.environ | KEY}
        return lakepact(*arguments, "--warehouse", self.warehouse, "--format", "json", **options)

    def define(self, name="t", mask="hash", extra=(), **settings):
        email = {"name": "email", "type": "string"} | ({"masking": mask} if mask else {})
        fields = [{"name": "id", "type": "long", "required": True}, email]
        fields += [{"name": "city", "type": "string"}, {"name": "age", "type": "int"}, *extra]
        contract = {"version": "1.0.0", "dataset": name, "info": {"title": name}}
        contract |= {"model": {"fields": fields}, **settings}
        (self.folder / f"{name}.yaml").write_text(yaml.safe_dump(contract))
        return self

    def run(self, name="t", source="in"):
        source = source if source.startswith("table:") else self.folder / source
        contract = self.folder / f"{name}.yaml"
        self("run", "--contract", contract, "--source", source, "--load-mode", "incremental")
        return self

    def load(self, file, *lines, name="t", source="in"):
        (self.folder / source / file).write_text("".join(f"{line}\n" for line in lines))
        return self.run(name, source)

    def purge(self, *flags, where=BY_EMAIL, name="t", check=0):
        return self("table", "purge", name, "--where", where, *flags, check=check)

    def cities(self, name="t"):
        sql = f"SELECT city FROM {name} ORDER BY 1"
        result = lakepact("query", sql, "--warehouse", self.warehouse, "--format", "csv")
        return result.stdout.split()[1:]

    def index_hashes(self):
        files = self.warehouse.glob("*/t/index/*")
        return {each for file in files for each in struct.iter_unpack(">i", file.read_bytes())}

    def traces(self):
        return traces(self.warehouse, "zz-old", "zz-new", ANN)


@pytest.fixture
def people(tmp_path):
    return People(tmp_path)


def two_addresses(people):
    people.define(**MERGE).load("1.csv", HEADER, "1,old@example.com,zz-old,30", "2,b@x.io,Rome,40")
    people("table", "tag", "t", "first")
    return people.load("2.csv", HEADER, f"1,{ANN},zz-new,31")


@pytest.mark.parametrize("is_deleted", [False, True])
def test_older_versions_leave_snapshots_and_tags(people, is_deleted):
    two_addresses(people)
    if is_deleted:
        people("table", "delete", "t", "--where", "id = 1")
    people("table", "compact", "t", "--full")
    foreseen, report = people.purge("--dry-run").report, people.purge().report
    assert foreseen["tags_deleted"] == report["tags_deleted"] == ["first"]
    assert (report["complete"], people.cities(), people.traces()) == (True, ["Rome"], [])


@pytest.mark.parametrize("where", ["email = 'old@example.com'", "age < 31"])
def test_a_condition_on_an_older_version_leaves_the_newer(people, where):
    two_addresses(people).purge(where=where)
    assert people.cities() == ["Rome", "zz-new"]


def test_a_range_leaves_a_newer_quarantined_row(people):
    people.define(**MERGE, **ADULTS).load("1.csv", HEADER, f"1,{ANN},zz-old,90", "2,,Rome,40")
    people.load("2.csv", HEADER, f"1,{ANN},zz-new,3", "2,,Rome,41").purge(where="age > 80")
    assert (people.cities(), people.cities("t_quarantine")) == (["Rome"], ["zz-new"])


RENAMED = {
    "surrogate_key": "sk",
    "effective_from_field": "since",
    "effective_to_field": "until",
    "current_flag_field": "live",
}
BARE = RENAMED | {"current_flag_field": ""}


@pytest.mark.parametrize("names", [{}, RENAMED, BARE])
@pytest.mark.parametrize(
    ("where", "left"), [(BY_EMAIL, ["Rome"]), ("email = 'old@example.com'", ["Rome", "zz-new"])]
)
def test_a_member_goes_with_its_current_version(people, names, where, left):
    scd2 = {"strategy": "scd2", "scd2": {"timestamp_field": "day", **names}}
    people.define(extra=[{"name": "day", "type": "date"}], primary_key=["id"], materialization=scd2)
    rows = ["1,old@example.com,zz-old,2024-01-01", f"1,{ANN},zz-new,2024-01-02"]
    people.load("1.csv", "id,email,city,day", *rows, "2,b@x.io,Rome,2024-01-01").purge(where=where)
    assert people.cities() == left


def test_a_key_that_ends_in_a_date_is_no_member(people):
    extra = [{"name": name, "type": "date"} for name in ("day", "due")]
    extra.append({"name": "paid", "type": "boolean"})
    people.define(extra=extra, **MERGE | {"primary_key": ["id", "day"]})
    rows = ["1,b@x.io,Rome,2024-01-01", f"1,{ANN},zz-new,2024-01-02"]
    people.load("1.csv", "id,email,city,day", *rows).purge()
    assert people.cities() == ["Rome"]


@pytest.mark.parametrize(
    "lines",
    [
        ["id,city,age", "1,zz-new,3", "2,Pisa,3", "3,Bari,30"],
        [HEADER, "1,Ann@example.com,zz-new,3", "2,b@x.io,Pisa,3", "3,c@x.io,Bari,30"],
    ],
)
def test_quarantined_rows_follow_the_key(people, lines):
    people.define(**MERGE, **ADULTS).load("1.csv", HEADER, f"1,{ANN},zz-old,30")
    assert people.load("2.csv", *lines).purge().report["complete"]
    assert (people.cities("t_quarantine"), people.traces()) == (["Pisa"], [])


def test_a_rewritten_file_without_the_value_does_not_bring_the_key_back(people):
    people.define(**MERGE).load("1.csv", HEADER, f"1,{ANN},zz-old,30")
    people.load("2.csv", "id,city", "1,zz-new", "2,Pisa").purge()
    people.load("2.csv", "id,city", "1,zz-new", "2,Lucca")
    assert (people.cities(), people.traces()) == (["Lucca"], [])


def test_nor_does_a_file_that_was_moved_and_then_rewritten(people):
    people.define(**MERGE).load("1.csv", HEADER, f"1,{ANN},zz-old,30", "2,,Rome,30").purge()
    (people.folder / "in").rename(people.folder / "moved")
    people.run(source="moved")
    for city in ("Lucca", "Arezzo"):
        people.load("1.csv", HEADER, f"1,{ANN},zz-old,30", f"2,,{city},30", source="moved")
        assert (people.cities(), people.traces()) == ([city], [])


def test_all_tables_follows_the_key_into_the_source(people):
    people.define("bronze").define(**MERGE)
    people.load("1.csv", HEADER, f"1,{ANN},zz-old,30", "2,b@x.io,Rome,30", name="bronze")
    people.run(source="table:bronze").load("2.csv", "id,city", "1,zz-new", "3,Pisa", name="bronze")
    assert people.purge(name="--all-tables").report["complete"]
    people.run(source="table:bronze")
    assert (people.cities(), people.traces()) == (["Pisa", "Rome"], [])


def test_a_renamed_nested_field_is_found_in_the_quarantine(people):
    people.define(mask=None, extra=[{"name": "who", "type": "struct<mail:string>"}], **ADULTS)
    rows = [(1, "zz-old", ANN, 3), (2, "Pisa", "b@x.io", 3), (3, "Rome", "c@x.io", 30)]
    line = '{{"id":{},"city":"{}","who":{{"mail":"{}"}},"age":{}}}'
    people.load("1.jsonl", *(line.format(*row) for row in rows))
    people("table", "alter", "t", "--rename-column", "who.mail=em")
    assert people.purge(where=f"who.em = '{ANN}'").report["complete"]
    assert (people.cities("t_quarantine"), people.traces()) == (["Pisa"], [])


def test_an_empty_value_beside_a_withheld_one_is_untested(people):
    people.define().load("1.csv", HEADER, f"1,,{ANN},zz-new", "2,b@x.io,Rome,30")
    assert people.purge(check=1).report["quarantine"]["rows_unchecked"] == 1
    assert people.purge("--erase-untested").report["complete"]
    assert people.cities("t_quarantine") == []


def test_rows_that_an_earlier_mask_nullified_are_untested(people):
    people.define(mask="nullify").load("1.csv", HEADER, f"1,{ANN},zz-old,30")
    people("table", "mask", "t", "--mask", "email=hash")
    result = people.purge(check=1)
    assert diagnostic_codes(result) == ["condition-not-applied"]
    assert result.report["rows_unchecked"] == 1
    people.purge(where="id = 1")
    assert people.purge().report["complete"]


@pytest.mark.parametrize("mask", ["hash", "encrypt"])
def test_a_shared_quarantine_that_another_table_masked_is_searched(people, mask):
    shared = {"mask": None, "quarantine": {"table": "rejects"}, **ADULTS}
    people.define(**shared).load("1.csv", HEADER, f"1,{ANN},zz-old,3", "2,b@x.io,Rome,30")
    (people.folder / "other").mkdir()
    rows = [HEADER, "3,c@x.io,Pisa,3", "4,d@x.io,Bari,30"]
    people.define("u", **shared).load("2.csv", *rows, name="u", source="other")
    people("table", "mask", "u", "--mask", f"email={mask}")
    assert people.purge().report["complete"]
    assert people.cities("rejects") == ["Pisa"]


def forget_a_deleted_key(people):
    """Returns the hash that the index keeps of key 1, whose tombstone a compaction has dropped."""
    people.define(**MERGE).load("1.csv", HEADER, "2,b@x.io,Rome,40")
    others = people.index_hashes()
    people.load("2.csv", HEADER, f"1,{ANN},zz-old,30")
    (hash_of_key,) = people.index_hashes() - others
    people("table", "alter", "t", "--set", "lakepact.deletes.time-retained=0s")
    people("table", "delete", "t", "--where", "id = 1")
    people("table", "compact", "t", "--full")
    people("table", "tag", "t", "compacted")
    return hash_of_key


@pytest.mark.parametrize("story", ["in history", "expired", "back again", "overwritten"])
def test_the_index_loses_the_hash_of_a_key_that_was_compacted_away(people, story):
    hash_of_key = forget_a_deleted_key(people)
    people.load("3.csv", HEADER, "3,c@x.io,Bari,30")
    if story != "in history":
        people("table", "expire", "t", "--keep", "1")
    if story == "back again":
        people.load("4.csv", HEADER, f"1,{ANN},zz-new,30")
    if story == "overwritten":
        people("table", "rollback", "t", "--tag", "compacted")
    assert hash_of_key in people.index_hashes()
    where = "id = 1" if story in ("expired", "overwritten") else BY_EMAIL
    assert people.purge(where=where).report["complete"]
    assert hash_of_key not in people.index_hashes()
    people("table", "rollback", "t", "--tag", "compacted")
    people("table", "verify", "t", "--deep")
    assert people.load("5.csv", HEADER, "2,b@x.io,Pisa,40").cities().count("Rome") == 0


def test_a_hash_from_before_a_step_is_not_taken_for_another_person(people):
    steps = [
        {"derive": {"field": "age", "sql": "CAST(city AS INT)"}},
        {"derive": {"field": "email", "sql": "lower(email)"}},
    ]
    people.define(transformations=steps)
    people.load("1.csv", HEADER, "1,Ann@Example.com,zz-old,", "2,b@x.io,Rome,", "3,,7,", "4,,8,")
    assert people.purge(check=1).report["quarantine"]["rows_unchecked"] == 1
    assert people.purge("--erase-untested").report["complete"]
    assert (people.cities("t_quarantine"), people.traces()) == (["Rome"], [])


def test_a_reader_keeps_its_keys_until_its_source_is_purged(people):
    people.define("z_bronze").define(**MERGE)
    people.load("1.csv", HEADER, f"1,{ANN},zz-old,30", "2,b@x.io,Rome,30", name="z_bronze")
    people.load("2.csv", "id,city", "1,zz-new", name="z_bronze").run(source="table:z_bronze")
    (source,) = people.warehouse.glob("*/z_bronze")
    (source / "consumer").mkdir()
    (source / "consumer" / "consumer-job").write_text('{"nextSnapshot": 1}')
    result = people.purge(name="--all-tables", check=1)
    assert (diagnostic_codes(result), people.cities()) == (
        ["purge-incomplete"] * 2,
        ["Rome", "zz-new"],
    )
    (source / "consumer" / "consumer-job").unlink()
    assert people.purge(name="--all-tables").report["complete"]
    assert (people.cities(), people.traces()) == (["Rome"], [])


@pytest.mark.parametrize("where", ["id = 1000", "id = 1", BY_EMAIL])
def test_a_quarantined_number_has_the_decimal_mark_of_its_run(people, where):
    people.define(**MERGE, **ADULTS, source={"options": {"decimal": ",", "thousands": "."}})
    people.load("1.csv", "id;email;city;age", f"1.000;{ANN};zz-old;30", "2;b@x.io;Rome;30")
    people.load("2.csv", "id;city;age", "1.000;zz-new;3", "3;Pisa;30", "4;Bari;30")
    assert people.purge(where="id = 2").report["complete"]
    assert people.purge(where=where).report["complete"]
    assert people.cities("t_quarantine") == (["zz-new"] if where == "id = 1" else [])


def test_text_that_may_be_the_number_with_a_point_for_thousands_is_untested(people):
    people.define().load("1.csv", HEADER, "1,,1.000,30", "2,,7,30")
    assert people.purge(where="city = 1000", check=1).report["rows_unchecked"] == 1
    assert people.purge(where="city IN ('1000', '1.000')").report["complete"]
    assert people.cities() == ["7"]


def test_hashes_that_a_table_copied_are_tested_once_it_records_their_mask(people, monkeypatch):
    salt = "q8Zr1Lk0Vb7Xw3Nd5Ty9Hs2Mf6Gc4Jp0Aa"
    monkeypatch.setenv("LAKEPACT_PII_SALT", salt)
    ann, bob = (hashlib.sha256((salt + each).encode()).hexdigest() for each in (ANN, "b@x.io"))
    people.define("bronze", mask=None)
    people.load("1.csv", HEADER, f"1,{ann},zz-old,30", f"2,{bob},Rome,40", name="bronze")
    people.define(mask=None).run(source="table:bronze")
    told = people.purge(check=1).stderr
    people("table", "mask", "t", "--mask", "email=hash")
    assert people.purge().report["complete"]
    assert people.cities() == ["Rome"]
    assert "lakepact table mask default.t --mask" in told
