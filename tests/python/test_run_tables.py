import lakepact
import pyarrow as pa

from tests.support.landing import Shop


def test_a_query_keeps_the_runs_that_it_began_with(tmp_path):
    shop = Shop(tmp_path).allow(9).give("1,a,10", "2,a,1")
    shop.run("--max-quarantined", "0", check=1)
    rows = lakepact.query("SELECT state, rows_read FROM t$runs", warehouse=shop.warehouse)
    shop.run()
    assert pa.table(rows).to_pylist() == [{"state": "blocked", "rows_read": 2}]
