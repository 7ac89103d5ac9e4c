"""Each mask gives LakeLogic's values, and either side decrypts what the other encrypts."""

import json
import os

import pytest
import yaml

from tests.python.scripts import code_blocks
from tests.support.cli import lakepact
from tests.support.project import Project, accepted

SALT = "grain of sält"
KEY = "hT4qvXr0cLm8+Zy2eWk7uNb5/sJd9gPa"
ENV = os.environ | {"LAKELOGIC_PII_SALT": SALT, "LAKELOGIC_PII_KEY": KEY}
VALUES = [
    *["", " ", "a", "ab", "abc", "Köln", "東京都", "🙂🙃😉", "two\nlines", " padded ", "x" * 16],
    *["élan@example.com", "a@example.com", "@", "a@b@example.com", "tail@", "12345678@9"],
    *["+1 (202) 555-0147", "123456", "1234567", "SW1A 2AA", "x1y2", "٠١٢٣٤٥٦٧٨"],
    *["0f" * 32, "0F" * 32, "0f" * 31 + "f", "y" * 5000, None],
]
# For each format of `partial`, values of which LakeLogic shows no more than half.
# docs/internals/departures.md lists the others.
PARTIAL = {
    "": [
        *["", " ", "a", "ab", "Köln", "two\nlines", " padded ", "élan@example.com"],
        *["a@example.com", "+1 (202) 555-0147", "123456", "SW1A 2AA", "x1y2", "٠١٢٣٤٥٦٧٨"],
        *["y" * 5000, None],
    ],
    "{first1}***@{domain}": ["", "Köln", "élan@example.com", "123456", None],
    "***-***-{last4}": ["+1 (202) 555-0147", "x" * 16, "0f" * 32],
    "{first2}…{last2}{last2}": ["two\nlines", "٠١٢٣٤٥٦٧٨", "+1 (202) 555-0147"],
    "{first9}|{last9}": ["y" * 5000, "0f" * 32],
    "{first0}{last10}{other}{{first3}}{": ["123456", "SW1A 2AA"],
}


def stored(folder, field, values=VALUES):
    project = Project(folder).jsonl(*({"id": i, "v": value} for i, value in enumerate(values)))
    fields = [{"name": "id", "type": "long"}, field]
    document = {"version": "1.0.0", "info": {"table_name": "t"}, "model": {"fields": fields}}
    project.contract.write_text(yaml.safe_dump(document))
    return [row["v"] for row in accepted(project.run(env=ENV).report)]


def masked(strategy, **keys):
    return {"name": "v", "type": "string", "pii": True, "masking": strategy, **keys}


@pytest.mark.parametrize(
    "field",
    [masked("nullify"), masked("redact"), masked("hash", already_masked=True)],
    ids=lambda field: field["masking"],
)
def test_values_are_equal(masker, tmp_path, field):
    assert stored(tmp_path, field) == masker.mask(masked(field["masking"]), VALUES, SALT, KEY)


def test_hashes_are_equal_but_for_a_value_like_a_hash(masker, tmp_path):
    theirs = masker.mask(masked("hash"), VALUES, SALT, KEY)
    pairs = zip(VALUES, stored(tmp_path, masked("hash")), theirs, strict=True)
    assert [value for value, ours, other in pairs if ours != other] == ["0f" * 32]


@pytest.mark.parametrize("template", PARTIAL)
def test_partial_values_are_equal(masker, tmp_path, template):
    field = masked("partial", **({"masking_format": template} if template else {}))
    values = PARTIAL[template]
    assert stored(tmp_path, field, values) == masker.mask(field, values, SALT, KEY)


def test_lakelogic_decrypts_ours(masker, tmp_path):
    assert masker.decrypt(stored(tmp_path, masked("encrypt")), KEY) == VALUES


def test_the_manuals_example_decrypts(masker, tmp_path):
    *setup, result = code_blocks("docs/guides/masking.md", "python").splitlines()
    value = stored(tmp_path, masked("encrypt"))[0]
    head = ["import base64, hashlib", "from cryptography.fernet import Fernet"]
    script = [*head, f"key, value = {KEY!r}, {value!r}", *setup, f"print({result})"]
    assert masker.run("\n".join(script)) == f"{VALUES[0]}\n"


def test_we_decrypt_theirs_even_under_a_weak_key(masker, tmp_path):
    tokens = masker.mask(masked("encrypt"), VALUES[:-1], SALT, "short")
    sql = f"SELECT decrypt(unnest({tokens})) AS v"
    env = os.environ | {"LAKELOGIC_PII_KEY": "short"}
    lines = lakepact("query", "--format", "jsonl", sql, env=env, cwd=tmp_path).stdout.splitlines()
    assert [json.loads(line)["v"] for line in lines] == VALUES[:-1]
