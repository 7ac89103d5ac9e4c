"""Searches files and messages for values, however they are encoded.

Other libraries do the decoding. A file of no known kind fails the test.
"""

import base64
import bz2
import contextlib
import gzip
import html
import io
import json
import lzma
import re
import struct
import urllib.parse
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq

# Shorter runs are more likely to be words than to be encoded values.
BASE64 = re.compile(rb"[A-Za-z0-9+/_-]{12,}")
COMPRESSIONS = {
    b"\x1f\x8b": gzip.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
    b"\x28\xb5\x2f\xfd": lambda packed: pa.input_stream(pa.py_buffer(packed), "zstd").read(),
}


def spellings(value):
    """The bytes by which a text or an integer may show, in lower case."""
    forms = [str(value).encode()]
    if isinstance(value, int):
        forms += [struct.pack("<q", value), struct.pack(">q", value)]
    else:
        forms += [value.encode().hex().encode(), value.encode("utf-16-le")]
    return [form.lower() for form in forms]


def leaves(value):
    """The keys and values at every depth, as bytes. JSON inside a text is opened too."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    if isinstance(value, str) and value.startswith(("{", "[")) and "\\" in value:
        with contextlib.suppress(ValueError):
            return [value.encode(errors="replace"), *leaves(json.loads(value))]
    return [value if isinstance(value, bytes) else str(value).encode(errors="replace")]


def pack_blocks(content):
    """The decompressed blocks of one of lakepact's packs. The rest is an index of hashes."""
    blocks, pages = struct.unpack_from("<II", content, 4)
    start = 16 + 8 * (blocks + pages)
    for number in range(blocks):
        (size,) = struct.unpack_from("<I", content, 16 + 8 * number)
        yield COMPRESSIONS[content[start : start + 4]](content[start : start + size])
        start += size


def decode(path, content):
    """The file's kind and its decoded content."""
    for magic, decompress in COMPRESSIONS.items():
        if content.startswith(magic) and not path.name.startswith("index-"):
            plain = decompress(content)
            kind, decoded = decode(path, plain)
            return kind, [plain, decoded]
    if content.startswith(b"LPK1"):
        return "pack", list(pack_blocks(content))
    if content.startswith(b"PAR1"):
        file = pq.ParquetFile(io.BytesIO(content))
        return "parquet", [file.read().to_pydict(), file.metadata.to_dict(), file.metadata.metadata]
    if content.startswith(b"Obj\x01"):
        reader = fastavro.reader(io.BytesIO(content))
        return "avro", [reader.metadata, list(reader)]
    if content.startswith(b"PFA1"):
        size, flags = struct.unpack("<iI", content[-12:-4])
        footer = json.loads(content[-12 - size : -12])
        assert flags == 0
        assert not any("compression-codec" in blob for blob in footer["blobs"])
        return "puffin", footer
    if path.name.startswith("index-"):  # Paimon's hashes of keys, or its deletion vectors.
        return "index", []
    if content.startswith(b"{"):
        with contextlib.suppress(ValueError):
            return "json", json.loads(content)
    return "text", content.decode()


def unwrapped(text):
    """`text`, and what its base64, percent and markup escapes stand for."""
    parts = [text, urllib.parse.unquote_to_bytes(text)]
    parts.append(html.unescape(text.decode("latin-1")).encode("latin-1", errors="replace"))
    for run in set(BASE64.findall(text)):
        for start in range(4):
            digits = run[start:]
            parts.append(base64.urlsafe_b64decode(digits + b"A" * (-len(digits) % 4)))
    return b"\n".join(parts)


def contents(folder):
    """The path and kind of each file and folder, with its name, bytes and decoded content."""
    for path in sorted(Path(folder).rglob("*")):
        content = path.read_bytes() if path.is_file() else b""
        kind, decoded = decode(path, content) if path.is_file() else ("folder", [])
        yield path, kind, b"\n".join([content, *leaves([path.relative_to(folder), decoded])])


def holds(text, values):
    """Which of `values` the bytes hold, in any spelling and any case."""
    searched = unwrapped(text).lower()
    return [value for value in values if any(form in searched for form in spellings(value))]


def traces(folder, *values, results=()):
    """Each `(kind, place, value)` where a value shows: in `folder`, or what `results` print.

    A statistic keeps only 16 characters of a text, so search for a part that lies within those.
    """
    places = list(contents(folder))
    for result in results:
        printed = result.stdout + result.stderr
        places.append((printed, "message", printed.encode()))
    return [(kind, place, value) for place, kind, text in places for value in holds(text, values)]
