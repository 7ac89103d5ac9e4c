"""A rule's SQL gives the answer of the contract's server, or is refused."""

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.dialects import FAILS, ask, declare, of_row
from tests.support.project import column, errors_by_row, rule

SERVERS = [
    "postgres",
    "redshift",
    "bigquery",
    "snowflake",
    "sqlserver",
    "mysql",
    "oracle",
    "databricks",
    "trino",
]
REFUSED = "refused"
_ = REFUSED

# The answers for the first row, in the order of SERVERS.
DIFFERENCES = {
    "n / 2": (3, 3, 3.5, 3.5, 3, 3.5, 3.5, 3.5, 3),
    "n / 0": (FAILS, FAILS, FAILS, FAILS, FAILS, None, FAILS, FAILS, FAILS),
    "SELECT AVG(big) FROM t": (3.75, 3, 3.75, 3.75, 3, 3.75, 3.75, 3.75, 3.75),
    "CAST(price + 2.3 AS INT)": (3, 3, 3, 3, 2, 3, 3, 2, 3),
    "CONCAT('a', NULL)": ("a", None, None, None, "a", None, "a", None, None),
    "'a' || NULL": (None, None, None, None, _, _, "a", None, None),
    "GREATEST(n, NULL)": (7, 7, None, None, 7, None, None, 7, None),
    "ROUND(LOG(100), 1)": (2, 2, 4.6, _, 4.6, 4.6, _, 4.6, _),
    "ROUND(LOG(4, 16), 1)": (2, _, 0.5, 2, 0.5, 2, 2, 2, 2),
    "EXTRACT(DAYOFWEEK FROM d)": (0, 0, 1, 0, 1, 1, _, 1, 7),
    "DATEDIFF(d, '2024-03-01')": (_, _, _, _, _, 2, _, 2, _),
    "DATEDIFF(hour, ts, '2024-02-01 00:00:10')": (_, 1, _, 1, 1, _, _, 0, 0),
    "LENGTH('é ')": (2, 2, 2, 2, 2, 3, 2, 2, 2),
    "SUBSTRING(s, 0, 2)": ("T", "T", "TE", "TE", "T", "", "TE", "TE", ""),
    "s RLIKE 'TEST'": (True, True, True, False, True, True, True, True, True),
    '"s"': ("TEST-41", "TEST-41", "s", "TEST-41", "TEST-41", "s", "TEST-41", "s", "TEST-41"),
    r"LENGTH('\\')": (2, 1, 1, 1, 2, 1, 2, 1, 2),
    "'' IS NULL": (False, False, False, False, False, False, True, False, False),
    "'a' = 'a '": (False, True, False, False, True, False, False, False, False),
    "SELECT COUNT(DISTINCT s) FROM t": (4, 4, 4, 4, 3, 3, 4, 4, 4),
    "SELECT id FROM t ORDER BY n LIMIT 1": (2, 2, 5, 2, 5, 5, 2, 5, 2),
    "SELECT id FROM t ORDER BY n DESC LIMIT 1": (5, 5, 1, 5, 1, 1, 5, 1, 1),
    "s > 'a'": (_, False, False, False, _, _, False, False, False),
}

ANSWERS = {
    "postgres": {
        "SELECT COUNT(*) FROM {object} WHERE s ~ '^TEST'": 1,
        "price / 3 = 0.1": True,
        "code = 'AB'": True,
        r"substring(s FROM '-(\d)') || substring(s, '1') || '!'": "41!",
    },
    "bigquery": {
        "SELECT COUNT(*) FROM `example-prod.sales.t` WHERE n < 0": 1,
        "SELECT COUNT(*) FROM example-prod-12.sales.t": 5,
        "SELECT COUNT(*) FROM `{project}.{dataset}.{table}`": 5,
        r"""SELECT COUNTIF(REGEXP_CONTAINS(s, r"^\d+$")) FROM sales.t""": 1,
        "SELECT COUNTIF(SAFE_CAST(s AS INT64) IS NULL) FROM t": 4,
        "SAFE_CAST('1.5' AS INT64)": None,
        "SAFE_DIVIDE(n, 0)": None,
        "'41' IN UNNEST(SPLIT(s, '-')) AND n NOT IN UNNEST([1, 2])": True,
        "SELECT COUNTIF(NOT '12' IN UNNEST(SPLIT(s))) FROM t": 4,
        "SPLIT(s, '-')[OFFSET(1)] || SPLIT(s, '-')[ORDINAL(1)]": "41TEST",
        "SPLIT(s, '-')[SAFE_OFFSET(2)]": None,
        "SPLIT(s, '-')[OFFSET(2)]": FAILS,
        r"REGEXP_EXTRACT(s, r'[A-Z]+') || REGEXP_EXTRACT(s, r'-(\d)')": "TEST4",
        "REGEXP_EXTRACT(s, '(z)?T')": None,
        "REGEXP_EXTRACT(s, 'z')": None,
        "s LIKE ANY ('x%', 'T%') AND NOT s LIKE ALL ('x%', 'T%')": True,
        "0.1 + 0.2 = 0.3": False,
        "price + 0.1 = 0.4": True,
        "DATE_DIFF(d, DATE '2024-03-02', WEEK)": 1,
        "TIMESTAMP_DIFF(TIMESTAMP '2024-02-01 00:00:10', ts, DAY)": 0,
        "DATE_SUB(d, INTERVAL n DAY)": "2024-02-25",
        "DATE_TRUNC(d, WEEK)": "2024-03-03",
        "CAST('nan' AS FLOAT64) > 0": False,
        "SELECT COUNT(*) FROM (SELECT LOWER(s) AS s FROM t GROUP BY s)": 4,
    },
    "snowflake": {
        "NVL(NULL, n) + IFF(flag, 1, 0) + ZEROIFNULL(NULL) + DIV0(n, 0)": 8,
        r"REGEXP_LIKE(s, 'test-\\d+', 'i')": True,
        r"s RLIKE 'TEST-\d+'": False,
        "DATEADD(month, -1, d)": "2024-02-03",
        "DATEDIFF('week', '2024-03-02', d)": 0,
        "2 / 3": 0.666667,
        "s ILIKE ANY ('x%', 'test#-%') ESCAPE '#'": True,
        "ARRAY_SIZE(SPLIT(s, 'T'))": 3,
        "TRY_CAST('1.5' AS INT)": 2,
        "LEFT(s, big - 3) || n || DATEADD(day, n, d)": "TEST72024-03-10",
        "DATEDIFF(second, ts, '9999-12-31') > 0": True,
        "SELECT COUNT(*) FROM (SELECT big, COUNT(*) FROM t GROUP BY ALL)": 4,
        "DECODE(n, 1, 'one', 7, 'seven', 'other')": "seven",
        "SELECT COUNT(*) FROM (SELECT n FROM t QUALIFY COUNT(*) OVER (PARTITION BY big) > 1)": 2,
    },
    "sqlserver": {
        "SELECT COUNT(*) FROM [dbo].[t] WITH (NOLOCK) WHERE [s] = N'Test-41 '": 2,
        "SELECT COUNT(*) FROM t WHERE s LIKE '[a-z]%-[0-9][0-9]'": 2,
        "SELECT COUNT(*) FROM t WHERE s NOT LIKE '%[^0-9]%'": 1,
        "SELECT COUNT(*) FROM (SELECT s FROM t GROUP BY s HAVING COUNT(*) > 1) x": 1,
        "SELECT TOP 1 n FROM t ORDER BY price DESC": 0,
        "LEN('ab  ') + ISNULL(NULL, 1) + IIF(flag = 1, 1, 0) + CHARINDEX('e', s)": 6,
        "s + '!'": "TEST-41!",
        "DATEDIFF(week, '2024-03-02', d)": 1,
        "CONVERT(date, DATEADD(dd, 1, ts))": "2024-02-01",
    },
    "mysql": {
        "SELECT COUNT(*) FROM t WHERE s IN ('Test-41', ' CAFE X ')": 3,
        "SELECT COUNT(*) FROM t WHERE s IN (SELECT LOWER(s) FROM t)": 4,
        "SELECT COUNT(*) FROM (SELECT DISTINCT s FROM t) x": 4,
        "SELECT SUM(s REGEXP '^test') + SUM(s LIKE 'te%') FROM `t`": 4,
        "SELECT COUNT(*) FROM t WHERE n = 7 || n = 2": 2,
        "1 / 3": 0.3333,
        "1 / 3 * 100": 33.3333,
        "ROUND(n / 3, 6)": 2.3333,
        "UNIX_TIMESTAMP(ts)": 1706745570.25,
        "n DIV 2": 3,
        "SELECT COUNT(s) FROM t JOIN t AS u USING (s)": 6,
        "WEEKDAY(d)": 6,
        "TIMESTAMPDIFF(MONTH, '2024-01-31', '2024-02-29')": 0,
    },
    "oracle": {
        "SELECT NVL2(TRIM(' '), 1, 2) FROM dual": 2,
        "d - TO_DATE('2024-03-01', 'YYYY-MM-DD')": 2,
        "ADD_MONTHS(DATE '2024-02-29', 1) = DATE '2024-03-31'": True,
        "MOD(n, 0)": 7,
        "'<' || price || n": "<.37",
        "ROUND(d - ts)": 31,
    },
    "databricks": {
        r"s RLIKE '-\\d+$'": True,
        "DATE_ADD(d, 1)": "2024-03-04",
        "n <=> NULL": False,
        "SPLIT(s, '-')[0] || REGEXP_EXTRACT(s, '-([0-9])')": "TEST4",
        "s NOT LIKE ANY ('x%', 'T%')": True,
        "REGEXP_REPLACE(s, '[0-9]*', '')": "TEST-",
        "SELECT SUM(price) / SUM(price + 1) FROM t": 0.9967673110493308,
        "SELECT COUNT(DISTINCT big, flag) FROM t": 3,
    },
    "athena": {
        "1.0 / 3": 0.3,
        "split(s, '-')[2] || regexp_extract(s, '(T)(E)', 2)": "41E",
        r"regexp_like('é', '\w')": False,
        "date_diff('day', DATE '2024-03-01', d)": 2,
    },
    "mariadb": {"'a' = 'A '": True, "'a ' LIKE 'a'": False},
    "db2": {"SELECT COUNT(*) FROM t WHERE n < 0 OR s IS NULL": 2, "LENGTH(s || '.')": 8},
    None: {
        "n / 2": 3.5,
        "NVL(NULL, NVL2(n, IFF(flag, 1, 2), 3))": 1,
        "s RLIKE 'ST-' AND s NOT RLIKE '^ST' AND REGEXP_LIKE(s, '^test', 'i')": True,
        "DATEADD(day, n, d) = DATEADD('week', 1, '2024-03-03')": True,
        "'nvl(1, 2)' /* iff( */": "nvl(1, 2)",
        "SELECT COUNT(*) FROM `example-prod.sales.t`": 5,
    },
}


def refusal(project, server, query):
    quality = [{"type": "sql", "query": query, "mustBe": 0}]
    report = declare(project, server, quality).check(check=1).report
    (error,) = (each for each in report["diagnostics"] if each["severity"] == "error")
    assert error["code"] in ("sql-refused", "invalid-sql")
    assert report["rules"] == []
    return error


def assert_answers(project, server, answers):
    found = ask(project, server, [of_row(each) for each in answers])
    assert dict(zip(answers, found, strict=True)) == answers


@pytest.mark.parametrize("server", SERVERS)
def test_where_servers_differ_each_gets_its_own_answer(project, server):
    answers = {sql: each[SERVERS.index(server)] for sql, each in DIFFERENCES.items()}
    assert_answers(project, server, {sql: each for sql, each in answers.items() if each != REFUSED})
    for sql in (sql for sql, each in answers.items() if each == REFUSED):
        refusal(project, server, of_row(sql))


@pytest.mark.parametrize("server", ANSWERS)
def test_a_server_has_its_own_spellings(project, server):
    assert_answers(project, server, ANSWERS[server])


@pytest.mark.parametrize(
    ("server", "sql", "words"),
    [
        ("postgres", "age(ts)", "PostgreSQL's answer for age("),
        ("postgres", "s = 12", "= on text, integer"),
        ("postgres", "d > '01/02/2024'", "'01/02/2024'"),
        ("postgres", "s ~ code", "not a literal"),
        ("postgres", r"s ~ '\bT'", r"\b"),
        ("postgres", "SELECT max(s) FROM t", "collation"),
        ("postgres", "SELECT count(*) FROM read_csv('data.csv')", "read_csv()"),
        ("postgres", "SELECT count(*) FROM other", "not a table of the contract"),
        ("postgres", "SELECT 1; SELECT 2", 'breaks at ";"'),
        ("postgres", "prize > 0", 'no column "prize"'),
        ("postgres", "(" * 500 + "1" + ")" * 500, "nested"),
        ("postgres", "n" + " / n" * 60, "so long"),
        ("postgres", "(SELECT " * 40 + "1" + ("+1" * 250 + ")") * 40, "so long"),
        ("postgres", "substring(s FROM 'T?(TE)?')", "repeated group"),
        ("bigquery", "REGEXP_EXTRACT(s, '(T)(E)')", "regexp_extract(text"),
        ("bigquery", "s NOT LIKE ANY ('a')", "list of patterns"),
        ("databricks", "size(split(s, '.'))", "split(text"),
        ("mysql", "n --1\n", "comment"),
        ("databricks", "'it''s'", "doubled quote"),
        ("databricks", "regexp_replace(s, '[0-9]*', '_')", "regexp_replace(text"),
        ("snowflake", "DATEADD(m, 1, d)", "dateadd("),
        ("db2", "n / 2", "db2's answer for a division"),
        (None, r"s RLIKE '\\d'", "two backslashes"),
        (None, "DATEADD(fortnight, 1, d)", "unit of time"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_not_known_is_refused(project, server, sql, words):
    assert words in refusal(project, server, of_row(sql))["message"]


def test_text_that_the_server_may_read_stops_the_run(project):
    quality = [{"type": "sql", "query": "TRY_CAST(s AS DATE) IS NULL"}]
    result = declare(project, "snowflake", quality).run(check=2)
    assert "sql-refused" in result.stderr
    assert "TEST" not in result.stderr


def test_a_predicate_rejects_the_rows_that_the_server_would(project):
    quality = [
        {"id": "guarded", "type": "sql", "query": "n = 0 OR 14 / n <> 2"},
        {"id": "bare", "type": "sql", "query": "t.big / n < 9"},
        {"id": "ahead", "type": "sql", "query": "s ~ '^(?!test)'"},
    ]
    report = declare(project, "postgres", quality).run().report
    assert errors_by_row(report) == {1: ["guarded"], 2: ["ahead"], 3: ["bare"]}


def test_nested_values_and_placeholders(project):
    query = "SELECT COUNT(*) FROM {object}, UNNEST({property}) AS line WHERE line.qty / 2 > 1"
    line = {"logicalType": "object", "properties": [column("qty", "integer")]}
    checks = [{"id": "q", "type": "sql", "query": query, "mustBe": 2, "dialect": "bigquery"}]
    project.define(column("lines", "array", items=line, quality=checks))
    report = project.jsonl({"lines": [{"qty": 3}, {"qty": 2}]}, {"lines": [{"qty": 9}]}).check()
    assert rule(report.report, "q")["status"] == "passed"


@pytest.mark.parametrize(
    ("kind", "physical", "value", "condition"),
    [
        ("number", "bigint", 7, "v / 2 = 3"),
        ("integer", "numeric(10,0)", 7, "v / 2 = 3.5"),
        ("string", "citext", "Ab", "v = 'aB' AND v LIKE 'a%' AND v ~ 'B' AND v::text <> 'ab'"),
        ("array", "int[]", [1, 2], "array_length(v, 1) = 2 AND 2 = ANY(v) AND NOT 3 = ANY(v)"),
    ],
)
def test_a_column_has_its_type_on_the_server(project, kind, physical, value, condition):
    query = f"SELECT COUNT(*) FROM t WHERE {condition}"
    checks = [{"type": "sql", "query": query, "mustBe": 1, "dialect": "postgres"}]
    project.define(column("v", kind, physicalType=physical), quality=checks)
    project.jsonl({"v": value}).check()


def test_a_rule_or_a_contract_can_name_its_dialect(project):
    def custom(dialect):
        return {"customProperties": [{"property": "lakepact.dialect", "value": dialect}]}

    halves = {"type": "sql", "query": "SELECT 7 / 2"}
    quality = [halves | {"mustBe": 3.5}, halves | {"mustBe": 3} | custom("trino")]
    declare(project, "postgres", quality, **custom("duckdb")).check()
    exported = lakepact("export-odcs", "--contract", project.contract).stdout
    project.contract.write_text(exported)
    project.check()
    assert yaml.safe_load(exported).keys().isdisjoint({"dialect"})
    assert "not a dialect" in declare(project, None, [], **custom("cobol")).check(check=1).stdout


@pytest.mark.parametrize("server", ["postgres", "mysql", "bigquery", "sqlserver"])
def test_a_variable_stays_a_value(project, server):
    queries = ["SELECT CONCAT('<', ${V})", "SELECT '<${V}'"]
    if server == "sqlserver":
        queries[0] = "SELECT [it's] + ${V} FROM (SELECT '<' AS [it's]) x"
    value = r"C:\new\' OR '1"
    assert ask(project, server, queries, "--var", f"V={value}") == ["<" + value] * 2
