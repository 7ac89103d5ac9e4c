"""A rule's SQL in a PostgreSQL contract gives what a real PostgreSQL gives."""

import json

import pytest

from tests.support.dialects import FAILS, ROWS, TYPES, ask, literal, of_row
from tests.support.project import Project

# Each is asked of every row.
EXPRESSIONS = {
    "numbers": r"""
        n / 2; n % 3; big / n; n % n; n / 2.0; -n / 2 * 2; price / 3 = 0.1; price / n; ratio / n
        price * price; price * 1.075 - n; price % 0.2; (price / 3) * (price / 7); n + '1'
        1e3 * n; CAST(price AS int); CAST(ratio AS int); n::numeric / 2; price::numeric(10,1)
        ratio::numeric; round(price); round(ratio); round(price, 1); round(n) / 2
        round(n, 1) / 2; floor(n) / 2; ceil(price); trunc(price, 1); abs(n) / 2; sign(price) / 2
        mod(n, 2); power(n, 2); sqrt(n); log(100 * big); log(2, big); ln(big)
        greatest(n, 1, NULL); least(price, n); nullif(n, 7); coalesce(price / 7, big, 0)
        n <> 0 AND 14 / n > 1; n = 0 OR 14 / n > 1; CASE WHEN n = 0 THEN 0 ELSE 14 / n END
        CASE n WHEN 7 THEN 0.5 WHEN 0 THEN 1 END; n BETWEEN 0 AND 2; n NOT IN (7, NULL)
        n = ANY (ARRAY[2, 7]); n <> ALL (ARRAY[2, 7]); n IS DISTINCT FROM big; flag IS NOT TRUE
        flag = 't'; flag::int""",
    "text": r"""
        s ~ '^TEST'; s ~* '^test'; s !~ '\d'; s !~* 'T-'; s ~ '\y41\y'; s ~ '^[[:upper:]]+-[\d]'
        s ~ '^(?!TEST).*-'; s ~ '(T).*\1'; regexp_like(s, 'st', 'i'); E'a\nb' ~ '^a.b$'
        E'a\n' ~ 'a$'; s LIKE 'T%'; s ILIKE 't%'; 'a_b' LIKE 'a\_b'
        s NOT LIKE '%#-%' ESCAPE '#'; s SIMILAR TO '(T|t)%[0-9]{2}'; s SIMILAR TO '1.'
        s = 'test-41'; s COLLATE "C" > 'a'; concat('x', s, NULL, n, price, d); 'x' || s || n
        concat_ws('-', 'x', s, NULL); length(s) / 2; octet_length(s); '<' || trim(s) || '>'
        '<' || rtrim(s, '41 ') || '>'; left(s, -1) || '!'; right(s, 2) || '!'
        substr(s, 0, 3) || '!'; substr(s, -1) || '!'; substring(s FROM 2 FOR 2) || '!'
        substring(s FROM '\d+') || '!'; substring(s FROM '([a-z]+)-(\d)') || '!'
        substring(s, '1') || '!'; substring(s FROM 'T(x*)') || '!'; s ILIKE ANY (ARRAY['t%', NULL])
        s NOT LIKE ALL (ARRAY['T%', '1_']); s NOT LIKE ANY (ARRAY['T%', '%1'])
        (string_to_array(s, '-'))[2] || '!'; (string_to_array(s, '-'))[n] || '!'
        cardinality(string_to_array(left(s, 0), '-')); '41' = ANY (string_to_array(s, '-'))
        position('-' IN s); strpos(s, 'e'); split_part(s, '-', 2) || '!'
        replace(s, 'T', '_') || '!'; lpad(s, 4, '*'); regexp_replace(s, '[Tt]', '_') || '!'
        regexp_replace(s, '\d', '_', 'g'); regexp_substr(s, '\d+') || '!'; s::int
        '1.5'::text::int; s::varchar(2) || '!'; md5(s) || '!'; code = 'AB'; length(code)
        code || '!'; code LIKE 'AB'; code IN ('AB ', '1'); 'it''s'; $$a\b$$; flag::text || '!'
        ts::text || '!'; price::text || '!'""",
    "kin": r"""
        1234567.89::float8::numeric = 1234567.89; round(0.285::float8::numeric, 2)
        (price / 4)::float8 = price::float8 / 4; concat(flag, '.'); n NOTNULL; s ~ '[[:punct:]]'
        trim(BOTH 'T1' FROM s) || '!'; trim(LEADING FROM s) || '!'; ts - d > INTERVAL '5 min'
        (ts::timestamptz AT TIME ZONE 'UTC')::date; n = ANY (SELECT big FROM t)
        extract(hour FROM ('2024-01-01T10:00:00' || '+02:00')::timestamptz)
        ('2024-01-01 ' || '10:00')::timestamp > ts; ('' || '')::date
        (n, big) IN (SELECT big, n FROM t u); (n, big) NOT IN (SELECT n, 9 FROM t u WHERE u.id > 3)
        (n, big) IN (SELECT n, big FROM t u WHERE u.id < 2)""",
    "dates": r"""
        d + 1; d - DATE '2024-01-01'; (d - DATE '2024-01-01') / 2; extract(dow FROM d) / 2
        extract(isodow FROM d); extract(week FROM d); extract(doy FROM d)
        extract(second FROM ts); date_part('hour', ts) / 2; extract(epoch FROM ts)
        extract(epoch FROM ts - d) / 3600; extract(day FROM ts - d)
        (d + INTERVAL '1 month')::date; ts - d > INTERVAL '1 day 2 hours'; ts - d > '30 days'
        date_trunc('week', ts)::date; date_trunc('quarter', d)::date; ts >= '2024-02-01'
        d BETWEEN '2024-01-01' AND '2024-02-29'; ts::date; d < current_date
        ts > now() - n * INTERVAL '1 year'; to_char(d, 'YYYY-MM') || '!'
        '2024-02-30'::text::date""",
}
QUERIES = """
    SELECT count(*) FILTER (WHERE n > 0) / count(*) FROM t
    SELECT sum(CASE WHEN n > 0 THEN 1 ELSE 0 END) * 100 / count(*) FROM t
    SELECT 100.0 * count(n) / count(*) FROM public.t
    SELECT sum(n + 1) / count(*) FROM t
    SELECT sum(big) / count(*) FROM t
    SELECT sum(length(s)) / count(*) FROM t
    SELECT avg(n) FROM t
    SELECT avg(DISTINCT big) FROM t
    SELECT avg(price) FROM t WHERE id > 9
    SELECT count(*) / count(n) FROM t WHERE id > 9
    SELECT stddev(n) + variance(ratio) FROM t
    SELECT percentile_cont(0.4) WITHIN GROUP (ORDER BY price) FROM t
    SELECT count(DISTINCT s) + count(DISTINCT (big, flag)) FROM t
    SELECT bool_and(n < 9) FROM t
    SELECT id FROM t ORDER BY n DESC LIMIT 1
    SELECT id AS n FROM t ORDER BY n DESC LIMIT 1 OFFSET 1
    SELECT id FROM t ORDER BY price FETCH FIRST 1 ROW ONLY
    SELECT count(*) FROM (SELECT lower(s) AS k, count(*) FROM t GROUP BY k HAVING count(*) > 1) x
    SELECT count(*) FROM (SELECT code, n / 9 FROM t GROUP BY 1, 2) x
    SELECT count(*) FROM (SELECT DISTINCT big, 1 FROM t) x
    SELECT max(r) FROM (SELECT row_number() OVER (PARTITION BY flag ORDER BY d) r FROM t) x
    SELECT max(r) FROM (SELECT row_number() OVER (PARTITION BY s ORDER BY s) r FROM t) x
    SELECT sum(id) FROM t FULL JOIN (SELECT id + 1 AS id FROM t) u USING (id)
    SELECT sum(n / p) FROM (SELECT n, lag(big) OVER (ORDER BY id) AS p FROM t) x
    SELECT max(a) FROM (SELECT avg(n) OVER (ORDER BY id ROWS 1 PRECEDING) a FROM t) x
    WITH x(k) AS (SELECT n / 2 FROM t), y AS (SELECT * FROM x) SELECT sum(k) / 2 FROM y
    SELECT count(*) FROM t a LEFT JOIN t b ON a.n = b.big WHERE b.id IS NULL
    SELECT count(*) FROM (SELECT * FROM t JOIN (SELECT id, 1 AS one FROM t) u USING (id)) x
    SELECT count(*) FROM t WHERE n NOT IN (SELECT big FROM t)
    SELECT count(*) FROM t WHERE big IN (SELECT n FROM t u WHERE u.id >= t.id)
    SELECT count(*) FROM t a WHERE NOT EXISTS (SELECT 1 FROM t b WHERE b.n / 2 > a.n)
    SELECT count(*) FROM t WHERE price > (SELECT avg(price) FROM t) / 1000
    SELECT count(*) FROM (SELECT big FROM t EXCEPT SELECT price * 2 FROM t) x
    SELECT count(*) FROM t JOIN (VALUES (7), (2)) AS v(k) ON n = k
    SELECT (SELECT count(*) FROM t) / (SELECT count(DISTINCT flag) FROM t)"""

SETUP = f"""
    SET TimeZone = 'UTC';
    CREATE OR REPLACE FUNCTION pg_temp.answer(query text) RETURNS jsonb LANGUAGE plpgsql AS $f$
    DECLARE result jsonb;
    BEGIN
        EXECUTE 'SELECT to_jsonb((' || query || '))' INTO result;
        RETURN coalesce(result, 'null');
    EXCEPTION WHEN data_exception THEN RETURN '"{FAILS}"';
    END $f$;
    DROP TABLE IF EXISTS t;
    CREATE TABLE t ({", ".join(f"{name} {kind}" for name, (_, kind) in TYPES.items())});
    INSERT INTO t VALUES {", ".join(f"({', '.join(map(literal, row))})" for row in ROWS)};
    \\pset format unaligned
    \\pset tuples_only on
"""


def assert_same(tmp_path, postgres, queries):
    script = SETUP + "".join(f"SELECT pg_temp.answer($q${query}$q$);\n" for query in queries)
    theirs = map(json.loads, postgres.psql(script).splitlines())
    differences = {
        query: (ours, real)
        for query, ours, real in zip(
            queries, ask(Project(tmp_path), "postgres", queries), theirs, strict=True
        )
        if ours != (pytest.approx(real, rel=1e-14) if isinstance(real, float) else real)
    }
    assert not differences, "\n".join(map(str, differences.items()))


@pytest.mark.parametrize("topic", EXPRESSIONS)
def test_expressions(tmp_path, postgres, topic):
    expressions = EXPRESSIONS[topic].strip().replace("\n", ";").split(";")
    queries = [of_row(each.strip(), row[0]) for each in expressions for row in ROWS]
    assert_same(tmp_path, postgres, queries)


def test_queries(tmp_path, postgres):
    assert_same(tmp_path, postgres, [line.strip() for line in QUERIES.strip().splitlines()])
