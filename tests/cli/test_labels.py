"""A label means the same in every standard, and in the contract's export."""

import json

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, column, has_only_attempts

STANDARDS = ["odcs", "lakelogic", "datapackage"]
REAL = "ann@example.com"
REDACTED = "***REDACTED***"

PROTECTED = [
    *(
        {"classification": label}
        for label in [
            *["PHI", "pci-dss", "Personally Identifiable Information", "PersonalData", "private"],
            *["HIGHLYCONFIDENTIAL", "P.I.I.", "Health", "payment_card", "Top Secret", "non-public"],
            *["Internal\u2013Confidential", "no PII, but restricted", "financial", "sEnSiTiVe"],
        ]
    ),
    *(
        {"tags": ["core", tag]}
        for tag in [
            *["pii", "PII.Email", "contains-phi", "personal_data", "secret", "pii:true", "health"],
            *["classification:restricted", "sensitivity=high", "gdpr", "financial-data"],
        ]
    ),
    *({flag: True} for flag in ["pii", "phi", "pci", "sensitive", "PII", "is_pii", "containsPHI"]),
    {"tags": ["SNOWFLAKE.CORE.PRIVACY_CATEGORY='QUASI_IDENTIFIER'"]},
    {"tags": ["sensitive_salary"]},
    {"lakepact.phi": True},
    {"lakepact.classification": "PHI"},
    {"accessLevel": "restricted"},
    {"fields": [{"name": "inner", "pii": True}]},
    {"pii": "yes"},
    {"pii_type": "email"},
    {"acme.pii": "true"},
    {"x-sensitive": True},
    {"dataClassification": "Confidential"},
    {"sensitivity": "high"},
    {"dataCategory": "health"},
    {"category": "PII"},
    {"compliance": ["HIPAA"]},
    {"meta": {"contains_pii": True}},
    {"pii": False, "classification": "PII"},
    {"pii": True, "classification": "public"},
    {"pii": True, "classification": "Amber"},
]
OPEN = [
    *(
        {"classification": label}
        for label in [
            *["public", "Internal Use Only", "non-PII", "NotSensitive", "unrestricted", ""],
            *["C1 - Public", "no PII or PHI", "unclassified", "no personal data"],
        ]
    ),
    *(
        {"tags": [tag]}
        for tag in [
            *["pii:false", "non-pii", "PII.None", "case-sensitive", "private-label", "payments"],
            *["kpi", "api", "cpi", "gdp", "persona", "secretary", "graphics", "owner:finance"],
        ]
    ),
    {"pii": False},
    {"caseSensitive": True},
    {"sensitivity": 0.25},
    {"sensitivity": "low"},
    {"label": "Payment"},
    {"inputMask": "999-999"},
    {"anonymizationStrategy": "none"},
    {"gdpr": {"pii": False}},
    {"pii": True, "masking": "none"},
    {"classification": "Amber", "masking": "none"},
]
NEAR_MISSES = [
    {"classification": "confidental"},
    {"classification": "PPI"},
    {"classification": "pubilc"},
    {"tags": ["senstive"]},
    {"tags": ["PersonalDta"]},
    {"tgas": ["pii"]},
    {"piii": True},
    {"pii": "flase"},
    {"clasification": "PII"},
    {"masking": "hsah"},
    {"mask": "hash"},
    {"Masking": "hash"},
    {"lakepact.maskng": "hash"},
    {"lakpact.masking": "hash"},
    {"maskingStrategy": "last4"},
    {"encrypt": True},
    {"masking": "partial", "maskingFormat": "{last2}"},
    {"masking": "redact", "alreadyMasked": True},
    {"lakepact.labels": {"Amber": "open"}},
]


def custom(keys):
    return [{"property": key, "value": value} for key, value in keys.items()]


def odcs_property(name, keys):
    own = {key: keys[key] for key in ("classification", "tags") if key in keys}
    others = custom({key: value for key, value in keys.items() if key not in own})
    return column(name, **own, **({"customProperties": others} if others else {}))


def define(project, standard, marks, root=None):
    """A contract with a text column for each of `marks`, and a row for it."""
    root = root or {}
    named = {f"c{i}": keys for i, keys in enumerate(marks)}
    fields = [{"name": name, "type": "string", **keys} for name, keys in named.items()]
    if standard == "odcs":
        project.define(*(odcs_property(name, keys) for name, keys in named.items()))
        document = yaml.safe_load(project.contract.read_text())
        document |= {"customProperties": custom(root)} if root else {}
    elif standard == "lakelogic":
        document = {"version": "1.0.0", "dataset": "t", "model": {"fields": fields}, **root}
    else:
        document = {"name": "p", "resources": [{"name": "t", "schema": {"fields": fields}}], **root}
    project.contract.write_text(json.dumps(document))
    return project.csv(",".join(named), ",".join([REAL] * len(named)))


def export(project):
    project.contract.write_text(lakepact("export-odcs", "--contract", project.contract).stdout)
    project.warehouse = project.folder / "exported"


def stored(project, *flags):
    (row,) = accepted(project.run(*flags).report)
    return list(row.values())


@pytest.mark.parametrize("standard", STANDARDS)
def test_protected_marks_redact_and_others_do_not(project, standard):
    marks = PROTECTED + OPEN
    expected = [(keys, REDACTED) for keys in PROTECTED] + [(keys, REAL) for keys in OPEN]
    define(project, standard, marks)
    assert list(zip(marks, stored(project), strict=True)) == expected
    export(project)
    assert list(zip(marks, stored(project), strict=True)) == expected


@pytest.mark.parametrize("standard", STANDARDS)
def test_a_named_mask_wins_over_a_label(project, standard):
    partial = {"masking": "partial", "masking_format": "{first1}-"}
    nullify = {"lakepact.masking": "nullify", "maskingPolicy": "for another tool"}
    define(
        project, standard, [{"tags": ["pii"], **partial}, {"classification": "Amber", **nullify}]
    )
    assert stored(project) == ["a-", None]
    export(project)
    assert stored(project) == ["a-", None]


@pytest.mark.parametrize("standard", STANDARDS)
@pytest.mark.parametrize("key", ["classification", "sensitivity"])
def test_an_unknown_classification_stops_a_run(project, standard, key):
    define(project, standard, [{key: "Tier 3"}, {key: "Tier 3"}])
    for _ in range(2):
        assert "warning[unknown-label]" in lakepact("lint", project.contract).stdout
        assert project.check().report["rows_quarantined"] == 0
        said = project.run(check=1).stderr
        assert said.count("error[unknown-label]") == 1
        assert 'lakepact.labels with the value {"Tier 3": "protected"}' in said
        assert has_only_attempts(project.warehouse)
        export(project)
    assert stored(project, "--mask", "c0=none", "--mask", "c1=redact") == [REAL, REDACTED]


@pytest.mark.parametrize("standard", STANDARDS)
def test_one_setting_says_what_labels_mean(project, standard):
    labels = {"Tier 3": "protected", "green": "open", "restricted": "nullify"}
    labels |= {"payment": "open", "ppi": "open"}
    cases = [
        ({"classification": "tier_3"}, REDACTED),
        ({"tags": ["TIER3"]}, REDACTED),
        ({"tier3": True}, REDACTED),
        ({"tier3": False}, REAL),
        ({"classification": "Green"}, REAL),
        ({"classification": "Green", "pii": True}, REDACTED),
        ({"classification": "Highly Restricted"}, None),
        ({"classification": "Tier 3", "masking": "none"}, REAL),
        ({"tags": ["payment", "ppi"]}, REAL),
    ]
    define(project, standard, [keys for keys, _ in cases], {"lakepact.labels": labels})
    assert stored(project) == [value for _, value in cases]
    export(project)
    assert stored(project) == [value for _, value in cases]


@pytest.mark.parametrize("standard", STANDARDS)
@pytest.mark.parametrize(
    "root",
    [
        {"lakepact.lables": {"Amber": "open"}},
        {"lakepact.labels": {"Amber": "protectd"}},
        {"lakepact.labels": {"Amber": None}},
        {"lakepact.labels": {"Amber": "open", "AMBER": "hash"}},
        {"lakepact.labels": ["Amber"]},
    ],
)
def test_a_mistake_in_the_setting_is_an_error(project, standard, root):
    define(project, standard, [{}], root)
    assert "error[" in lakepact("lint", project.contract, check=1).stdout


@pytest.mark.parametrize("standard", STANDARDS)
def test_near_misses_are_errors(project, standard):
    for keys in NEAR_MISSES:
        define(project, standard, [keys])
        assert "error[" in lakepact("lint", project.contract, check=False).stdout, keys
    project.run(check=1)
    assert not project.warehouse.exists()


def test_labels_of_nested_fields(project):
    def card(**keys):
        return column("card", "object", properties=[column("number", **keys), column("brand")])

    mails = column("mails", "array", items={"logicalType": "string", "tags": ["pii"]})
    project.jsonl({"card": {"number": "4111", "brand": "V"}, "mails": [REAL]})
    project.define(card(classification="Amber"), mails)
    assert '"card.number"' in project.run(check=1).stderr
    project.define(card(customProperties=custom({"PCI": True})), mails)
    assert stored(project) == [{"number": REDACTED, "brand": "V"}, [REDACTED]]


def test_a_label_in_the_wrong_place_is_an_error(project):
    project.define(column("a", options={"pii": True})).csv("a", REAL)
    assert "move it up" in project.run(check=1).stderr
    project.define(column("a"), customProperties=custom({"lakepact.labels": {"x": "hash"}}))
    assert "set it on the contract" in project.run(check=1).stderr
    define(project, "datapackage", [{"constraints": {"masking": "hash"}}])
    assert "move it up" in project.run(check=1).stderr


def test_a_label_on_a_table_asks_for_labels_on_its_columns(project):
    project.define(column("a"), tags=["pii"]).csv("a", REAL)
    assert "none of its columns" in lakepact("lint", project.contract).stdout
    assert "none of its columns" in project.run(check=1).stderr
    assert has_only_attempts(project.warehouse)
    project.define(column("a"), column("b", tags=["pii"]), tags=["pii"]).csv("a,b", f"x,{REAL}")
    assert not lakepact("lint", project.contract).stdout
    assert stored(project) == ["x", REDACTED]


def test_a_default_mask_on_a_key_is_valid_but_does_not_run(project):
    project.define(column("a", classification="restricted", primaryKey=True)).csv("a", REAL)
    assert "warning[mask-conflict]" in lakepact("lint", project.contract).stdout
    assert "error[mask-conflict]" in project.run(check=1).stderr
