"""`table mask` leaves no real value, keeps the history, and disturbs no table that follows."""

import hashlib
import json
import re
import shutil

import pyarrow.parquet as pq
import pytest

from tests.support.decoding import traces
from tests.support.medallion import FIELDS, Medallion

SALT = "qX7v1Lm9Tz4Rb8Kd2Wn6Yc3Hf5Js0Pga"
KEY = "Zt5Nq8Vb2Lx7Kc4Rm9Wd1Hy6Fs3Gj0Pa"
NEW_KEY = "Ub3Mk6Xe9Qw2Tn5Zr8Cv1Jd4Ly7Sg0Ho"
HEADER = "id,v,email"
EMAIL = {"name": "email", "type": "string"}
REDACTED = "***REDACTED***"


def address(number):
    return f"zq{number}xw@example.com"


def hashed(text):
    return hashlib.sha256((SALT + text).encode()).hexdigest()


class People(Medallion):
    """Rows are `(id, v)`, and the address is made from `v`. Bronze quarantines a `v` above 90."""

    def contract(self, strategy="append", name="bronze", most=90, place=None, **email):
        more = {"quarantine": place} if place else {}
        return self.define(name, strategy, fields=[*FIELDS[:2], EMAIL | email], most=most, **more)

    def add(self, *rows, flags=()):
        return self.deliver([(*row, address(row[1])) for row in rows], flags=flags, header=HEADER)

    def mask(self, *masks, flags=(), **options):
        words = [word for mask in masks for word in ("--mask", mask)]
        return self.call("table", "mask", "bronze", *words, *flags, "--format", "json", **options)

    def emails(self, *flags, column="email", table="bronze"):
        query = f"SELECT {column} AS e FROM {table} ORDER BY id, v"
        lines = self.call("query", query, "--format", "jsonl", *flags).stdout.splitlines()
        return [json.loads(line)["e"] for line in lines]

    def image(self):
        return {path: path.read_bytes() for path in self.warehouse.rglob("*") if path.is_file()}

    def assert_clean(self, *numbers):
        assert traces(self.warehouse, *(f"zq{number}xw" for number in numbers)) == []
        self.bronze("verify", "--deep")


@pytest.fixture
def lake(tmp_path, monkeypatch):
    monkeypatch.setenv("LAKEPACT_PII_SALT", SALT)
    monkeypatch.setenv("LAKEPACT_PII_KEY", KEY)
    monkeypatch.delenv("LAKELOGIC_PII_SALT")
    return People(tmp_path).contract()


@pytest.mark.parametrize("strategy", ["append", "merge", "scd2"])
def test_history_tags_and_quarantine_are_masked_and_kept(lake, strategy):
    lake.contract(strategy)
    lake.add((1, 11), (2, 12), (3, 91))
    lake.bronze("tag", "first")
    lake.add((1, 13), (4, 14))
    lake.bronze("delete", "--where", "id = 2")
    lake.bronze("compact", "--full")
    versions = [(), ("--tag", "first"), ("--snapshot", "2")]
    before = [lake.emails(*version) for version in versions]
    assert traces(lake.warehouse, "zq12xw")

    report = lake.mask("email=hash").report
    assert report["columns"] == [{"column": "email", "from": "none", "to": "hash"}]
    assert report["quarantines"] == [{"name": "default.bronze_quarantine", "rewritten": True}]
    assert (report["committed"], report["published"], report["tags_rewritten"]) == (True, True, 1)
    lake.assert_clean(11, 12, 13, 14, 91)
    assert [lake.emails(*each) for each in versions] == [list(map(hashed, b)) for b in before]
    assert lake.emails(table="bronze_quarantine") == [hashed(address(91))]

    image = lake.image()
    assert not lake.mask("email=hash").report["committed"]
    assert lake.image() == image
    lake.bronze("rollback", "--tag", "first")
    lake.mask("email=hash")
    assert lake.emails() == list(map(hashed, before[1]))


def test_the_run_that_was_refused_is_accepted(lake):
    lake.add((1, 11))
    lake.contract(masking="partial", masking_format="{first2}##")
    source = ("--source", lake.file([(2, 12, address(12))], HEADER))
    refused = lake.run("bronze", *source, check=False)
    assert refused.returncode != 0
    assert "table mask" in refused.stdout + refused.stderr
    for _ in range(2):
        lake.mask(flags=("--contract", lake.folder / "bronze.yaml"))
        lake.run("bronze", *source)
    assert lake.emails() == ["zq##", "zq##"]


@pytest.mark.parametrize(
    ("strategy", "stored"),
    [("redact", REDACTED), ("nullify", None), ("partial", "z***@example.com")],
)
def test_each_strategy(lake, strategy, stored):
    lake.add((1, 11), (2, 91))
    lake.mask(f"email={strategy}", "v=nullify")
    assert lake.rows("id, v, email", "bronze") == [(1, None, stored)]
    assert lake.rows("id, v, email", "bronze_quarantine") == [("2", None, stored)]
    lake.assert_clean(11, 91)


def test_a_value_that_looks_like_a_hash_is_hashed(lake):
    lake.deliver([(1, 1, "ab" * 32), (2, 91, "cd" * 32)], header=HEADER)
    lake.mask("email=hash")
    assert lake.emails() == [hashed("ab" * 32)]
    assert lake.emails(table="bronze_quarantine") == [hashed("cd" * 32)]


@pytest.mark.parametrize("way", ["export", "moved", "link"])
def test_our_own_hashes_that_came_in_a_file_are_not_hashed_again(lake, way):
    form = [] if way == "export" else ["--target-format", "csv"]
    lake.contract(name="first", masking="hash")
    report = lake.run("first", "--source", lake.file([(1, 11, address(11))], HEADER), *form).report
    delivery = lake.folder / "delivery.csv"
    if way == "export":
        delivery.write_text(lake.call("query", "FROM first", "--format", "csv").stdout)
    elif way == "moved":
        shutil.copy(*report["files"], delivery)
    else:
        delivery.symlink_to(*report["files"])
    lake.run("bronze", "--source", delivery)
    lake.add((2, 12))
    lake.mask("email=hash")
    assert lake.emails() == [hashed(address(11)), hashed(address(12))]


def test_a_contract_says_that_hashes_from_elsewhere_are_masked_already(lake):
    lake.deliver([(1, 11, hashed(address(11))), (2, 12, address(12))], header=HEADER)
    lake.contract(masking="hash", already_masked=True)
    lake.mask(flags=("--contract", lake.folder / "bronze.yaml"))
    assert lake.emails() == [hashed(address(11)), hashed(address(12))]


def test_a_dry_run_reports_the_same_and_changes_nothing(lake):
    lake.add((1, 11), (2, 91))
    lake.add((3, 13))
    image = lake.image()
    dry = lake.mask("email=hash", flags=["--dry-run"]).report
    text = lake.bronze("mask", "--mask", "email=hash", "--dry-run").stdout
    assert lake.image() == image
    assert "Would mask default.bronze: 2 files with 2 stored rows, in 2 snapshots" in text
    real = lake.mask("email=hash").report
    keys = ("columns", "files_rewritten", "rows_rewritten", "snapshots_rewritten", "quarantines")
    assert [dry[key] for key in keys] == [real[key] for key in keys]
    assert (dry["committed"], dry["dry_run"]) == (False, True)


def test_a_new_key(lake, monkeypatch):
    lake.add((1, 11), (2, 91))
    lake.mask("email=encrypt")
    lake.assert_clean(11, 91)
    tokens = lake.emails() + lake.emails(table="bronze_quarantine")
    monkeypatch.setenv("LAKEPACT_PII_KEY", NEW_KEY)
    assert "mask-key" in lake.mask("email=encrypt", check=2).stderr
    monkeypatch.setenv("LAKEPACT_PII_OLD_KEY", SALT)
    assert "LAKEPACT_PII_OLD_KEY" in lake.mask(check=2).stderr
    monkeypatch.setenv("LAKEPACT_PII_OLD_KEY", KEY)
    assert lake.mask().report["committed"]
    assert not lake.mask().report["committed"]
    monkeypatch.delenv("LAKEPACT_PII_OLD_KEY")
    assert traces(lake.warehouse, *(token[-40:] for token in tokens)) == []
    lake.contract(masking="encrypt").add((3, 13))
    assert lake.emails(column="decrypt(email)") == [address(11), address(13)]
    assert lake.emails("--snapshot", "1", column="decrypt(email)") == [address(11)]
    assert lake.emails(column="decrypt(email)", table="bronze_quarantine") == [address(91)]


@pytest.mark.parametrize(("strategy", "result"), [("hash", hashed), ("none", str)])
def test_encrypted_values_are_decrypted_first(lake, strategy, result):
    lake.contract(masking="encrypt").add((1, 11), (2, 91))
    lake.mask(f"email={strategy}")
    lake.contract(masking=strategy).add((3, 13))
    assert lake.emails() == [result(address(11)), result(address(13))]
    assert lake.emails(table="bronze_quarantine") == [result(address(91))]


def test_a_hash_takes_another_mask_only_by_way_of_redact(lake):
    lake.contract(masking="hash").add((1, 11))
    assert "left no real value" in lake.mask("email=partial", check=2).stderr
    lake.mask("email=redact")
    lake.mask("email=partial")
    lake.contract(masking="partial").add((2, 12))
    assert lake.emails() == [REDACTED, "z***@example.com"]


def test_nested_fields(lake):
    columns = "id INT, card ROW<number STRING, pin INT, kind STRING NOT NULL>, tags ARRAY<STRING>"
    lake.bronze("create", "--columns", columns + ", notes MAP<STRING, STRING>")
    card = {"number": "zq1xw", "pin": 7, "kind": "visa"}
    rows = [{"id": 1, "card": card, "tags": ["zq2xw", None], "notes": {"a": "zq3xw"}}, {"id": 2}]
    source = lake.folder / "rows.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    lake.bronze("write", "--source", source)
    lake.mask("card.number=hash", "card.pin=redact", "tags[]=redact", "notes.value=nullify")
    assert lake.rows("id, card, tags, notes['a'] AS a", "bronze") == [
        (1, {"number": hashed("zq1xw"), "pin": None, "kind": "visa"}, [REDACTED, None], None),
        (2, None, None, None),
    ]
    lake.assert_clean(1, 2, 3)
    lake.mask("card=redact")
    assert lake.rows("card", "bronze") == [(None,), (None,)]
    assert "masked whole" in lake.mask("card.kind=hash", check=2).stderr


def test_renamed_and_dropped_columns(lake):
    lake.add((1, 11), (2, 91))
    lake.bronze("alter", "--drop-column", "email")
    lake.add((3, 13), (4, 92))
    lake.bronze("alter", "--rename-column", "email=mail")
    lake.mask("mail=redact")
    lake.assert_clean(13, 92)
    lake.bronze("alter", "--rename-column", "mail=email")
    lake.mask("email=redact")
    lake.assert_clean(11, 91)


def test_a_column_that_was_required(lake):
    lake.contract(required=True).add((1, 11))
    assert "--drop-not-null email" in lake.mask("email=nullify", check=2).stderr
    lake.bronze("alter", "--drop-not-null", "email")
    lake.mask("email=nullify")
    assert lake.emails() == lake.emails("--snapshot", "1") == [None]
    lake.assert_clean(11)


def test_bounds_of_expired_files_orphans_and_malformed_records(lake):
    lake.deliver([(1, 11, address(11)), (2, 12, address(12), "extra")], header=HEADER)
    lake.add((3, 13))
    lake.bronze("delete", "--where", "id = 1")
    lake.bronze("expire", "--keep", "1")
    [live] = (lake.warehouse / "default.db/bronze/bucket-0").glob("*.parquet")
    live.with_name("data-orphan.parquet").write_bytes(live.read_bytes())
    assert traces(lake.warehouse, "zq11xw")
    assert traces(lake.warehouse, "zq12xw")
    lake.mask("email=redact")
    lake.assert_clean(11, 12, 13)


def test_a_value_that_was_shifted_in_the_quarantine(lake):
    lake.deliver([(1, 11, address(11)), (2, address(12), ""), (3, "many", "")], header=HEADER)
    lake.mask("email=hash")
    assert lake.rows("id, v", "bronze_quarantine") == [("2", REDACTED), ("3", "many")]
    lake.assert_clean(11, 12)


@pytest.mark.parametrize("place", [None, "bad.csv", "bad.parquet"])
def test_runs_go_on_quarantining_under_a_new_key(lake, monkeypatch, place):
    place = place and {"target": str(lake.warehouse / place), "format": place[4:]}
    lake.contract(masking="encrypt", place=place).add((1, 11), (2, 91))
    monkeypatch.setenv("LAKEPACT_PII_OLD_KEY", KEY)
    monkeypatch.setenv("LAKEPACT_PII_KEY", NEW_KEY)
    lake.mask()
    monkeypatch.delenv("LAKEPACT_PII_OLD_KEY")
    lake.add((3, 13), (4, 92))
    report = lake.bronze("purge", "--where", f"email = '{address(91)}'", "--format", "json").report
    assert [each["rows_purged"] for each in report["quarantines"]] == [1]


@pytest.mark.parametrize("strategy", ["append", "merge"])
@pytest.mark.parametrize("mask", ["hash", "encrypt"])
def test_purges_before_and_after(lake, strategy, mask):
    lake.contract(strategy).add((1, 11), (5, 91))
    lake.add((2, 12), (3, 13))
    lake.bronze("purge", "--where", f"email = '{address(12)}'")
    lake.mask(f"email={mask}")
    lake.assert_clean(11, 12, 13, 91)
    assert lake.emails("--snapshot", "1") == lake.emails()[:1]
    where = f"email IN ('{address(11)}', '{address(91)}')"
    report = lake.bronze("purge", "--where", where, "--format", "json").report
    assert (report["complete"], report["rows_purged"]) == (True, 1)
    assert (lake.rows(table="bronze"), lake.rows(table="bronze_quarantine")) == ([(3, 13)], [])


def test_a_key_is_hashed_by_way_of_a_new_table(lake):
    fields = [*FIELDS[:2], EMAIL]
    lake.define("bronze", "merge", fields=fields, key=["email"]).add((1, 11), (2, 12))
    steps = re.findall(r"`lakepact (.+?)`", lake.mask("email=hash", check=2).stderr)
    assert len(steps) == 3
    for step in steps:
        lake.call(*step.split())
    for table in ("bronze", "COPY"):
        lake.call("table", "drop", table, "--yes")
    lake.call("table", "rename", "NEW", "bronze")
    lake.add((3, 12), (4, 14))
    assert lake.rows("id, email", "bronze") == [
        (number, hashed(address(v))) for number, v in [(1, 11), (3, 12), (4, 14)]
    ]
    lake.assert_clean(11, 12, 14)


def forget(lake, *options):
    """Makes the table one that has not learnt these."""
    for path in (lake.warehouse / "default.db/bronze/schema").glob("schema-*"):
        schema = json.loads(path.read_text())
        for option in options:
            schema["options"].pop(option, None)
        path.write_text(json.dumps(schema))


def test_real_values_among_unsalted_hashes(lake, monkeypatch):
    monkeypatch.delenv("LAKEPACT_PII_SALT")
    monkeypatch.setenv("LAKEPACT_PII_UNSALTED", "true")
    lake.contract(masking="hash").add((1, 11))
    lake.contract(masking="none").add((2, 11), (3, 13))
    newest = max((lake.warehouse / "default.db/bronze/schema").glob("schema-*"))
    schema = json.loads(newest.read_text())
    schema["options"]["lakepact.field.3.mask"] = "hash"
    newest.write_text(json.dumps(schema))
    forget(lake, "lakepact.salt-check")
    monkeypatch.setenv("LAKEPACT_PII_SALT", SALT)
    assert "hashed without a salt" in lake.mask("email=hash", check=2).stderr
    monkeypatch.delenv("LAKEPACT_PII_SALT")
    lake.mask("email=hash")
    assert lake.emails() == [hashlib.sha256(address(v).encode()).hexdigest() for v in (11, 11, 13)]


def test_a_key_that_is_learnt_must_open_the_other_columns(lake, monkeypatch):
    lake.contract(masking="encrypt").add((1, 11))
    lake.bronze("alter", "--add-column", "note STRING")
    forget(lake, "lakepact.key-check")
    monkeypatch.setenv("LAKEPACT_PII_KEY", NEW_KEY)
    image = lake.image()
    assert "cannot-decrypt" in lake.mask("note=encrypt", check=2).stderr
    assert lake.image() == image


def test_a_follower_after_a_rollback_to_masked_history(lake):
    lake.contract("append", "silver").add((1, 11))
    lake.promote()
    lake.add((2, 12))
    lake.bronze("tag", "both")
    lake.bronze("delete", "--where", "id = 2")
    lake.upkeep("expire")
    lake.mask("email=hash")
    lake.bronze("rollback", "--tag", "both")
    lake.promote()
    assert lake.rows("id, email") == [(1, address(11)), (2, hashed(address(12)))]


def test_every_quarantine(lake):
    paths = [lake.warehouse / "bad.csv", lake.warehouse / "bad.parquet"]
    places = [{"target": str(path), "format": path.suffix[1:]} for path in paths]
    for number, place in enumerate([*places, {"target": "table:other"}]):
        lake.contract(place=place).add((number, 11), (9, 91 + number))
    assert len(lake.mask("email=hash").report["quarantines"]) == 3
    lake.mask("email=hash")
    lake.assert_clean(11, 91, 92, 93)
    assert hashed(address(91)) in paths[0].read_text()
    assert pq.read_table(paths[1])["email"].to_pylist() == [hashed(address(92))]
    assert lake.emails(table="other") == [hashed(address(93))]


@pytest.mark.parametrize("upkeep", ["", "compact expire"])
@pytest.mark.parametrize(("bronze", "silver"), [("append", "append"), ("merge", "merge")])
def test_a_follower_takes_each_row_once_and_replays(lake, bronze, silver, upkeep):
    lake.contract(bronze).contract(silver, "silver", most=50)
    lake.add((1, 11), (2, 52), (5, 15))
    lake.promote()
    lake.add((3, 13))
    lake.mask("email=hash")
    lake.contract(bronze, masking="hash").add((4, 14))
    if bronze == "append":
        lake.bronze("delete", "--where", "id = 5")
    lake.upkeep(upkeep)
    lake.promote()
    assert lake.rows() == [(1, 11), (3, 13), (4, 14), (5, 15)]
    lake.mask("email=redact")
    lake.promote()
    lake.contract(silver, "silver").replay()
    assert lake.rows() == [(1, 11), (2, 52), (3, 13), (4, 14), (5, 15)]


@pytest.mark.parametrize(
    ("mask", "words"),
    [
        ("k=hash", "in the primary key"),
        ("p=hash", "a partition column"),
        ("n=hash", "not text"),
        ("short=hash", "--widen-column short=STRING"),
        ("m.key=redact", "the map's keys"),
        ("shrot=redact", '"short"'),
        ("short=redcat", '"redact"'),
    ],
)
def test_refusals_change_nothing(lake, mask, words):
    columns = "k STRING, p STRING, n INT, short VARCHAR(20), m MAP<STRING, INT>"
    lake.bronze("create", "--columns", columns, "--primary-key", "k", "--partition-by", "p")
    image = lake.image()
    assert words in lake.mask(mask, check=2).stderr
    assert lake.image() == image


def test_another_salt_is_refused_and_the_check_cannot_be_unset(lake, monkeypatch):
    lake.add((1, 11))
    lake.mask("email=hash")
    lake.call("table", "alter", "bronze", "--unset", "lakepact.salt-check", check=2)
    monkeypatch.setenv("LAKEPACT_PII_SALT", KEY)
    assert "another salt" in lake.mask("email=hash", check=2).stderr
