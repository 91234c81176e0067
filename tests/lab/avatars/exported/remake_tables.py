"""Makes strand.csv, and the same as pandas and polars write it: with categories, narrow integers and other columns."""

import datetime
import decimal

import pandas as pd
import polars as pl

rows = [
    [frame, frame / 4, f"bone{bone}", frame * bone / 64, 1 - bone / 8, 0.0]
    + [frame * (bone - 1) / 64 if bone else 0.0, 1 - (bone - 1) / 8, 0.0, 0.0, 1 - bone / 8, 0.0]
    for frame in range(4)
    for bone in range(3)
]
table = pd.DataFrame(rows, columns=["frame", "time_s", "bone", "wx", "wy", "wz", "px", "py", "pz", "rx", "ry", "rz"])
table.to_csv("strand.csv", index=False)

table.astype({"bone": "category", "frame": "int8", "wx": "float32"}).assign(
    time_s=pd.to_timedelta(table.time_s, unit="s"),
    taken=pd.Timestamp("2026-01-01", tz="Asia/Tokyo"),
    price=decimal.Decimal("1.50"),
    tags=[["a"]] * len(table),
    nothing=None,
).set_index(["frame", "bone"]).to_parquet("pandas.parquet", row_group_size=8)

pl.read_csv("strand.csv").with_columns(
    pl.col("bone").cast(pl.Enum(["bone2", "bone1", "bone0"])),
    pl.col("frame").cast(pl.UInt16),
    engine=pl.lit("ours").cast(pl.Categorical),
    day=datetime.date(2026, 1, 1),
    point=pl.struct("wx", "wy"),
    sound=True,
).write_parquet("polars.parquet")
