"""A value that comes masked is not masked again."""

import pytest

from tests.support.masked import KEY, REDACTED, Lake, digest, text

ANN = "ann@example.com"
BRONZE = "table:bronze"


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path)


def load_bronze(lake, masking="hash"):
    contract = lake.contract("bronze", text("v", masking), text("token"))
    rows = lake.csv("id,v,token", f"1,{ANN},{'ab' * 32}", f"bad,{ANN},")
    return lake.run(contract, rows, "--format", "json").report


@pytest.mark.parametrize("masking", ["hash", "encrypt", "partial", "redact"])
def test_the_same_mask_is_copied_without_a_secret(lake, masking):
    load_bronze(lake, masking)
    lake.run(lake.contract("silver", text("v", masking)), BRONZE, salt=None, key=None)
    lake.write("copy", BRONZE, salt=None, key=None)
    assert lake.values("silver") == lake.values("copy") == lake.values("bronze")
    for table in ("silver", "copy"):
        lake.write(table, lake.csv("id,v", f"2,{ANN}"))
        assert ANN not in lake.values(table)
        if masking in ("hash", "encrypt"):
            lake.write(table, lake.csv("id,v", "3,x"), salt="another", key=KEY[::-1], check=2)


@pytest.mark.parametrize(
    ("had", "field"),
    [
        ("redact", text("v", "hash")),
        ("hash", text("v", "encrypt")),
        ("hash", text("v", "redact")),
        ("partial", text("v", "partial", masking_format="{first1}*")),
    ],
)
def test_another_mask_is_refused(lake, had, field):
    load_bronze(lake, had)
    assert f"comes masked by {had}" in lake.run(lake.contract("s", field), BRONZE, check=1).stderr


@pytest.mark.parametrize("is_older", [False, True])
def test_another_key_is_refused(lake, is_older):
    load_bronze(lake, "encrypt")
    if is_older:
        lake.forget_checks("bronze")
    silver = lake.contract("silver", text("v", "encrypt"))
    assert "another key" in lake.run(silver, BRONZE, key=KEY[::-1], check=2).stderr


def test_two_salts_do_not_meet(lake):
    load_bronze(lake)
    silver = lake.contract("silver", text("v", "hash"))
    lake.run(silver, BRONZE, salt="another", check=2)
    lake.run(silver, lake.csv("id,v", "2,b"), salt="another")
    for salt in ("another", None):
        lake.run(silver, BRONZE, salt=salt, check=2)


def test_a_view_a_quarantine_and_an_unmasked_copy_tell_their_masks(lake):
    report = load_bronze(lake)
    lake.run(lake.contract("plain", text("v")), BRONZE)
    sources = [report["iceberg_metadata"], "table:plain", "table:bronze_quarantine"] * 2
    for number, source in enumerate(sources):
        if number == 3:
            lake.forget_checks("bronze_quarantine")
        steps = [{"derive": {"field": "id", "sql": "1"}, "phase": "pre"}]
        lake.run(lake.contract(f"t{number}", text("v", "hash"), transformations=steps), source)
        assert lake.values(f"t{number}") == [digest(ANN)]
        lake.run(lake.contract("other", text("v", "encrypt")), source, check=1)


def test_a_replay_from_a_table_copies(lake):
    load_bronze(lake)
    strict = lake.contract("silver", text("v", "hash"), text("token", accepted_values=["x"]))
    lake.run(strict, BRONZE, "--max-quarantined", "100")
    fixed = lake.contract("silver", text("v", "hash"), text("token"))
    lake.command("run", "--contract", fixed, "--replay")
    assert lake.values("silver") == [digest(ANN)]


def sql(query):
    return {"sql": query}


@pytest.mark.parametrize(
    "steps",
    [
        [{"rename": {"from": "v", "to": "w"}}],
        [{"derive": {"field": "w", "sql": "lower(trim(v))"}}],
        [{"coalesce": {"field": "w", "sources": ["v"], "default": "x"}}],
        [sql("SELECT id, v AS w, token FROM source")],
        [sql("SELECT * RENAME (v AS w) FROM source")],
        [sql("WITH c AS (SELECT s.v AS x, s.* FROM source s) SELECT id, x AS w, token FROM c")],
        [sql("SELECT id, max(v) AS w, min(token) AS token FROM source GROUP BY id")],
        [sql("SELECT 0 id, '' w, '' AS token WHERE false UNION SELECT id, v, token FROM source")],
    ],
)
def test_a_mask_is_followed_through_steps(lake, steps):
    load_bronze(lake)

    def contract(masking):
        return lake.contract(
            masking, text("w", masking), text("token", "hash"), transformations=steps
        )

    lake.run(contract("hash"), BRONZE, "--mask", "id=none")
    assert lake.values("hash", "[w, token]") == [[digest(ANN), digest("ab" * 32)]]
    assert "comes masked by hash" in lake.run(contract("encrypt"), BRONZE, check=1).stderr


def test_a_name_that_a_step_gives_to_real_values_is_masked(lake):
    load_bronze(lake)
    steps = [sql("SELECT id, token AS v FROM source")]
    lake.run(lake.contract("silver", text("v", "hash"), transformations=steps), BRONZE)
    assert lake.values("silver") == [digest("ab" * 32)]


@pytest.mark.parametrize(
    "step", [{"upper": {"fields": ["v"]}}, sql("SELECT id, substr(v, 2) AS v FROM source")]
)
def test_what_is_computed_from_a_masked_value_is_not_masked(lake, step):
    load_bronze(lake)
    contract = lake.contract("silver", text("v", "hash"), transformations=[step])
    assert "may compute" in lake.run(contract, BRONZE, check=1).stderr


def test_a_link_brings_its_masks(lake):
    load_bronze(lake)

    def contract(on, *fields):
        lookup = {"field": "w", "reference": "b", "on": on, "key": on, "value": "v"}
        links = [{"name": "b", "table": "default.bronze"}]
        return lake.contract("t", *fields, links=links, transformations=[{"lookup": lookup}])

    rows = lake.csv("id,v", f"1,{ANN}")
    lake.run(contract("id", text("w", "encrypt")), rows, check=1)
    real = contract("v", text("v", "hash"), text("w", "hash"))
    assert "cannot be matched" in lake.run(real, rows, check=1).stderr
    lake.run(contract("id", text("w", "hash")), rows)
    assert lake.values("t", "w") == [digest(ANN)]


def test_a_contract_may_say_that_its_input_is_hashed(lake):
    contract = lake.contract("t", text("v", "hash", already_masked=True), primary_key=["v"])
    lake.run(contract, lake.csv("id,v", f"1,{digest('a')}", "2,b"))
    lake.run(contract, lake.csv("id,v", f"3,{digest('b')}", "4,c"))
    assert lake.values("t") == [digest("a"), digest("b"), digest("c")]


def test_a_redacted_column_stays_so(lake):
    load_bronze(lake, "redact")
    lake.run(lake.contract("silver", text("v", pii=True, required=True)), BRONZE)
    assert lake.values("silver") == [REDACTED]
