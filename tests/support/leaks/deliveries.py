"""Records in each kind of source. Each writer gives `--source` and what to pipe in."""

import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq

from tests.support.cli import lakepact


def text_of(value):
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value)


def delimited(records, secret, delimiter=","):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(records[0])
    writer.writerows(map(text_of, record.values()) for record in records)
    writer.writerows([[secret, "short"], [secret] * (len(records[0]) + 1)])
    return text.getvalue()


def json_lines(records, secret):
    lines = [f'{{"email": "{secret}', f'["{secret}"]', *map(json.dumps, records)]
    return "".join(line + "\n" for line in lines)


def parquet(records, _secret):
    columns = {name: [text_of(record[name]) for record in records] for name in records[0]}
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink)
    return sink.getvalue()


def file(ending, encode):
    def write(stem, records, secret):
        content = encode(records, secret)
        content = content.encode() if isinstance(content, str) else content
        path = stem.with_suffix(ending)
        path.write_bytes(gzip.compress(content) if ending.endswith(".gz") else content)
        return path, None

    return write


def table(stem, records, secret):
    source, _ = SOURCES["parquet"](stem, records, secret)
    lakepact("table", "create", "landed", "--from", source, "--warehouse", stem)
    lakepact("table", "write", "landed", "--source", source, "--warehouse", stem)
    return stem / "default.db/landed", None


SOURCES = {
    "csv": file(".csv", delimited),
    "tsv.gz": file(".tsv.gz", lambda records, secret: delimited(records, secret, "\t")),
    "jsonl": file(".jsonl", json_lines),
    "json": file(".json", lambda records, secret: json.dumps([*records, secret])),
    "parquet": file(".parquet", parquet),
    "parquet.gz": file(".parquet.gz", parquet),
    "stdin": lambda _stem, records, secret: ("-", delimited(records, secret)),
    "table": table,
}
