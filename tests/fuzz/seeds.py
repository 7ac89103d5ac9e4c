"""Valid inputs for each target to start from: the project's contracts, and tables made of them."""

import io
import json
import zipfile
from datetime import date, datetime, time, timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import fastavro

from tests.support.archives import tarred, zipped
from tests.support.cli import ROOT, lakepact
from tests.support.exports import CORPUS
from tests.support.workbooks import by_openpyxl, by_xlsxwriter, parts_of

EXAMPLES = ROOT / "examples"
# Larger inputs slow the search and reach no more code.
MOST_BYTES = 4096


def contracts():
    files = [*EXAMPLES.rglob("*.yaml"), *ROOT.glob("tests/cases/*/*.yaml")]
    files += ROOT.glob("bench/contracts/*")
    files += [
        file for name in ("odcs", "lakelogic", "datapackage") for file in CORPUS.glob(f"{name}/*")
    ]
    return [f.read_bytes() for f in sorted(files) if f.is_file() and f.stat().st_size < MOST_BYTES]


def sessions():
    document = {"textDocument": {"uri": "file:///c.yaml", "version": 2}}
    position = {"line": 9, "character": 12}
    span = {"range": {"start": position, "end": {"line": 10, "character": 3}}}
    requests = {
        "textDocument/codeAction": {**span, "context": {"diagnostics": []}},
        "textDocument/completion": {"position": position},
        "textDocument/definition": {"position": position},
        "textDocument/documentSymbol": {},
        "textDocument/hover": {"position": position},
        "lakepact/exportSchema": {"format": "avro", "profile": "hudi"},
        "lakepact/listAssets": {},
    }
    edit = {**document, "contentChanges": [{**span, "text": "é: [\n"}]}
    messages = [
        {"id": 1, "method": method, "params": document | params}
        for method, params in requests.items()
    ]
    messages += [{"method": "textDocument/didChange", "params": edit}]
    lines = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    framed = b"Content-Length: %d\r\n\r\n%s" % (len(lines[0]), lines[0])
    lines += [b"%s\n%s" % (lines[-1], lines[1]), framed]
    return [b"%s\0%s" % (text, lines[n % len(lines)]) for n, text in enumerate(contracts())]


@cache
def metadata_files():
    """Of a partitioned append table, and of key tables with Iceberg views of versions 2 and 3."""
    with TemporaryDirectory() as folder:
        example = EXAMPLES / "orders"
        run = [
            "run",
            "--contract",
            example / "orders.odcs.yaml",
            "--source",
            example / "orders.csv",
        ]
        lakepact(*run, "--strategy=append", cwd=folder)
        write = ["table", "write", "--source", example / "orders.csv", "--primary-key=order_id"]
        for version in (2, 2, 3, 3):
            option = f"--option=metadata.iceberg.format-version={version}"
            lakepact(*write, f"v{version}", option, cwd=folder)
        files = [file.read_bytes() for file in sorted(Path(folder).rglob("*")) if file.is_file()]
    return [content for content in files if content.startswith((b"{", b"Obj"))]


def recoded(content, codec):
    source, result = fastavro.block_reader(io.BytesIO(content)), io.BytesIO()
    schema = json.loads(source.metadata["avro.schema"])
    metadata = {key: text for key, text in source.metadata.items() if not key.startswith("avro.")}
    records = [record for block in source for record in block]
    fastavro.writer(result, schema, records, codec, metadata=metadata, sync_marker=b"s" * 16)
    return result.getvalue()


def manifests():
    """Uncompressed, so that a changed byte reaches the decoder."""
    return [recoded(it, "null") if it.startswith(b"Obj") else it for it in metadata_files()]


def containers():
    kinds = [
        ("boolean", True),
        (["null", "float", "string"], "text"),
        ({"type": "enum", "name": "e", "symbols": ["a", "b"]}, "b"),
        ({"type": "fixed", "name": "f", "size": 2}, b"ab"),
        ({"type": "map", "values": {"type": "array", "items": "long"}}, {"k": [1, -(2**40)]}),
        ({"type": "array", "items": ["double", "int"]}, [0.5, 7]),
    ]
    fields = [{"name": f"c{n}", "type": kind} for n, (kind, _) in enumerate(kinds)]
    file = io.BytesIO()
    record = {f"c{n}": value for n, (_, value) in enumerate(kinds)}
    fastavro.writer(file, {"type": "record", "name": "r", "fields": fields}, [record] * 3)
    small = [recoded(file.getvalue(), it) for it in ("null", "deflate", "snappy", "zstandard")]
    return small + [it for it in manifests() if it.startswith(b"Obj")]


def sources_in_avro():
    """With the types that a source reads in its own way."""
    wide = {"type": "bytes", "logicalType": "decimal", "precision": 50, "scale": 2}
    pair = [{"name": "key", "type": ["null", "int"]}, {"name": "value", "type": ["int", "long"]}]
    pairs = {"type": "record", "name": "pair", "fields": pair}
    kinds = [
        (wide, b"\1\2"),
        (wide | {"precision": 9}, b"\xff"),
        ({"type": "fixed", "name": "u", "size": 16, "logicalType": "uuid"}, bytes(16)),
        ({"type": "long", "logicalType": "timestamp-millis"}, 1),
        ({"type": "array", "logicalType": "map", "items": pairs}, [{"key": 1, "value": 2}]),
    ]
    fields = [{"name": f"c{n}", "type": kind} for n, (kind, _) in enumerate(kinds)]
    file = io.BytesIO()
    record = {f"c{n}": value for n, (_, value) in enumerate(kinds)}
    fastavro.writer(file, {"type": "record", "name": "r", "fields": fields}, [record] * 3)
    return [recoded(file.getvalue(), it) for it in ("null", "bzip2", "xz")] + containers()


def archives():
    tables = {"b.csv": "id,name\n1,a\n", "day=1/a.csv": "id\n2\n", "README": "x", "_x/y": ""}
    records = {"é.jsonl": '{"id": 1}\n', "2.jsonl": '{"name": "a"}\n'}
    tars = [tarred(tables, compression) for compression in ("", "gz", "bz2", "xz")]
    return [zipped(tables), zipped(records, zipfile.ZIP_STORED), *tars]


WORKBOOK_PARTS = [
    "xl/worksheets/sheet1.xml",
    "xl/worksheets/sheet2.xml",
    "xl/sharedStrings.xml",
    "xl/styles.xml",
    "xl/workbook.xml",
    "xl/_rels/workbook.xml.rels",
    "_rels/.rels",
]


def workbooks():
    header = ["id", "name", "day"]
    rows = [["Title"], [], header, [1, "a\r_x0041_", date(2024, 2, 29)], [2.5e-7, True, time(8)]]
    rows += [header, ["#N/A", timedelta(2), datetime(1904, 1, 2, 3)], ["Total", "=SUM(B4:B5)", 1]]
    files = [
        by_openpyxl({"a": rows}, iso_dates=True),
        by_xlsxwriter({"a": rows, "b": [["note"]]}),
        by_xlsxwriter({"a": rows}, from_1904=True, inline=True),
    ]
    return [b"\0".join(parts_of(file).get(name, b"") for name in WORKBOOK_PARTS) for file in files]


# The other targets write their own.
SEEDS = {
    "archive": archives,
    "avro": containers,
    "avro_rows": sources_in_avro,
    "contract": contracts,
    "lsp": sessions,
    "manifest": manifests,
    "xlsx": workbooks,
}
