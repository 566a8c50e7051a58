"""The benchmark's jobs in Polars and DuckDB.

    peers.py polars JOB FILE ENGINE [START_S END_S]
    peers.py duckdb JOB FILE [START_S END_S]

Prints the seconds that the query alone took, without the interpreter's start or the import, and
then the answer: joules for a window, and "calls total_ns" of each name for a summary.

Each has the fastest settings that were found for it: the types are given, so none is guessed.
"""

import csv
import importlib
import sys
import time
from typing import Any, Callable

Rows = list[tuple[Any, ...]]


def polars_window(pl: Any, path: str, engine: str, start_s: str, end_s: str) -> Rows:
    t, w = pl.col("timestamp"), pl.col("socket_power")
    types = {"timestamp": pl.Int64, "gpu": pl.Int64, "socket_power": pl.Float64}
    return (
        pl.scan_csv(path, infer_schema=False, schema_overrides=types)
        .select("timestamp", "gpu", "socket_power")
        .filter(t.is_between(int(start_s), int(end_s)))
        .group_by("gpu")
        .agg(((w + w.shift()) / 2 * t.diff()).sum().alias("joules"))
        .select(pl.col("joules").sum())
        .collect(engine=engine)
        .rows()
    )


def polars_summary(pl: Any, path: str, engine: str) -> Rows:
    ns = pl.col("ns")
    types = {"Kernel_Name": pl.Categorical, "Start_Timestamp": pl.Int64, "End_Timestamp": pl.Int64}
    return (
        pl.scan_csv(path, infer_schema=False, schema_overrides=types)
        .select("Kernel_Name", ns=pl.col("End_Timestamp") - pl.col("Start_Timestamp"))
        .group_by("Kernel_Name")
        .agg(calls=pl.len(), total=ns.sum(), mean=ns.mean(), min=ns.min(), max=ns.max(), sd=ns.std())
        .sort("total", descending=True)
        .drop("Kernel_Name")
        .collect(engine=engine)
        .rows()
    )


def duckdb_csv(path: str, **types: str) -> str:
    with open(path, encoding="utf-8") as file:
        columns = {name: types.get(name, "VARCHAR") for name in next(csv.reader(file))}
    return f"read_csv(?, auto_detect = false, header = true, buffer_size = 2100000, columns = {columns})"


def duckdb_window(duckdb: Any, path: str, start_s: str, end_s: str) -> Rows:
    log = duckdb_csv(path, timestamp="BIGINT", gpu="BIGINT", socket_power="DOUBLE")
    query = f"""
        SELECT sum(joules) FROM (
            SELECT (socket_power + lag(socket_power) OVER w) / 2
                   * (timestamp - lag(timestamp) OVER w) AS joules
            FROM {log} WHERE timestamp BETWEEN ? AND ?
            WINDOW w AS (PARTITION BY gpu ORDER BY timestamp))"""
    return duckdb.execute(query, [path, int(start_s), int(end_s)]).fetchall()


def duckdb_by_name(duckdb: Any, kernels: str, path: str) -> Rows:
    query = f"""
        SELECT count(*), sum(ns) AS total, avg(ns), min(ns), max(ns), stddev_samp(ns)
        FROM ({kernels}) GROUP BY name ORDER BY total DESC"""
    return duckdb.execute(query, [path]).fetchall()


def duckdb_summary(duckdb: Any, path: str) -> Rows:
    trace = duckdb_csv(path, Start_Timestamp="BIGINT", End_Timestamp="BIGINT")
    kernels = f"SELECT Kernel_Name AS name, End_Timestamp - Start_Timestamp AS ns FROM {trace}"
    return duckdb_by_name(duckdb, kernels, path)


def duckdb_json(duckdb: Any, path: str) -> Rows:
    kernels = """
        SELECT e.name AS name, round(e.dur * 1000)::BIGINT AS ns FROM (
            SELECT unnest(traceEvents) AS e FROM read_json(
                ?, maximum_object_size = 2000000000,
                columns = {traceEvents: 'STRUCT(cat VARCHAR, name VARCHAR, dur DOUBLE)[]'}))
        WHERE e.cat = 'kernel'"""
    return duckdb_by_name(duckdb, kernels, path)


def main(peer: str, job: str, *arguments: str) -> None:
    query: Callable[..., Rows] = globals()[f"{peer}_{job}"]
    module = importlib.import_module(peer)
    started = time.perf_counter()
    rows = query(module, *arguments)
    print(time.perf_counter() - started)
    for row in rows:
        print(*row[:2])


if __name__ == "__main__":
    main(*sys.argv[1:])
