"""The readers of workbooks and Parquet files."""

from textcat.io.read.parquet import parquet_bytes, read_parquet
from textcat.io.read.workbook import read_workbook

__all__ = ["parquet_bytes", "read_parquet", "read_workbook"]
