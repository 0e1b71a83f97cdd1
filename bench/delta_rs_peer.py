"""The delta-rs side of the benchmark. Answers each line of JSON with one line of JSON.

{"lake": folder} opens a target; {"first": v, "last": w} merges those source versions into it.
The source and the prices have deletion vectors turned on, which older delta-rs versions refuse to
open, so their Parquet files are read directly. That only spares delta-rs work.
"""

import datetime
import glob
import json
import sys

import deltalake
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

KEY = ["block_month", "unique_key"]


def changes(source, first, last):
    """The latest change of each key."""
    parts = []
    for version in range(first, last + 1):
        with open(f"{source}/_delta_log/{version:020}.json") as log:
            files = [action["cdc"] for action in map(json.loads, log) if "cdc" in action]
        for file in files:
            rows = pq.ParquetFile(f"{source}/{file['path']}").read()
            rows = rows.filter(pc.field("_change_type") != "update_preimage")
            month = datetime.date.fromisoformat(file["partitionValues"]["block_month"])
            rows = rows.append_column("block_month", pa.repeat(month, len(rows)))
            parts.append(rows.append_column("version", pa.repeat(version, len(rows))))
    rows = pa.concat_tables(parts)
    if first == last:
        return rows
    latest = rows.group_by(KEY).aggregate([("version", "max")])
    return rows.join(latest, KEY + ["version"], KEY + ["version_max"], "left semi")


def enrich(rows, prices):
    rows = rows.append_column("hour", pc.floor_temporal(rows["block_time"], unit="hour"))
    hours = pc.min_max(rows["hour"])
    within = (pc.field("hour") >= hours["min"]) & (pc.field("hour") <= hours["max"])
    rows = rows.join(prices.to_table(filter=within), ["token", "hour"], join_type="left outer")
    return rows.append_column("amount_usd", pc.multiply(rows["amount"], rows["price"]))


def merge(target, rows):
    months = " or ".join(f"t.block_month = '{month}'" for month in pc.unique(rows["block_month"]))
    columns = {field.name: f"s.{field.name}" for field in target.schema().fields}
    (
        target.merge(
            rows.select([*columns, "_change_type"]),
            f"({months}) and t.block_month = s.block_month and t.unique_key = s.unique_key",
            source_alias="s",
            target_alias="t",
        )
        .when_matched_delete("s._change_type = 'delete'")
        .when_matched_update(columns)
        .when_not_matched_insert(columns, "s._change_type <> 'delete'")
        .execute()
    )


def main():
    for request in map(json.loads, sys.stdin):
        if "lake" in request:
            lake = request["lake"]
            target = deltalake.DeltaTable(f"{lake}/target")
            prices = ds.dataset(glob.glob(f"{glob.escape(lake)}/prices/*.parquet"))
        elif "first" in request:
            rows = changes(f"{lake}/source", request["first"], request["last"])
            merge(target, enrich(rows, prices))
        print(json.dumps({"version": deltalake.__version__}), flush=True)


if __name__ == "__main__":
    main()
