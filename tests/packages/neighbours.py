"""Imports the modules that its arguments name, in order, and then works with all of them.

With `global` among the arguments, later imports lend their symbols to the whole process.
"""

import importlib
import os
import sys
import tempfile

for name in sys.argv[1:]:
    if name == "global":
        sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
    else:
        importlib.import_module(name)


def work():
    import duckdb
    import lakepact
    import pandas
    import polars
    import pyarrow.csv
    import pyarrow.fs
    import pyarrow.parquet

    examples = f"{sys.prefix}/share/lakepact/examples/orders"
    contract, orders = f"{examples}/orders.odcs.yaml", f"{examples}/orders.csv"
    sources = [
        orders,
        pyarrow.csv.read_csv(orders),
        duckdb.read_csv(orders, all_varchar=True),
        polars.read_csv(orders, infer_schema=False),
        pandas.read_csv(orders, dtype=str),
    ]
    print(*(lakepact.check(contract, source).rows_accepted for source in sources))

    lakepact.run(contract, orders)
    rows = lakepact.query("FROM orders WHERE regexp_matches(country, '^D')")
    pyarrow.parquet.write_table(pyarrow.table(rows), "copy.parquet")
    print(
        duckdb.sql("SELECT count(*) FROM rows").fetchall()[0][0],
        polars.DataFrame(rows).height,
        len(pandas.read_parquet("copy.parquet")),
    )

    # Each side throws and catches in its own C++ runtime.
    for fail, error in [
        (lambda: lakepact.run(contract, "missing.csv"), lakepact.Error),
        (lambda: duckdb.sql("SELECT missing").fetchall(), duckdb.Error),
    ]:
        try:
            fail()
        except error:
            print("caught")

    # Each side starts its own AWS SDK, curl and OpenSSL.
    endpoint = os.environ["AWS_ENDPOINT_URL"]
    store = pyarrow.fs.S3FileSystem(endpoint_override=endpoint, region="us-east-1")
    lakepact.run(contract, "s3://bucket/orders.csv", warehouse="stored")
    print(pyarrow.csv.read_csv(store.open_input_stream("bucket/orders.csv")).num_rows)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    work()
