import io
import json
import sys
from datetime import datetime

import pytest
from corpus_helpers import documents_of, opened, put, read, refusal

from textcat.data.document import NO_LABEL
from textcat.io.read.parquet import parquet_bytes

pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

CLASSES = {"_type": "ClassLabel", "names": ["neg", "pos"]}


def saved(folder, label_feature=None, **columns):
    metadata = label_feature and {"huggingface": json.dumps({"info": {"features": {"label": label_feature}}})}
    parquet.write_table(
        pyarrow.table({"text": list("abc"), **columns}, metadata=metadata), folder / "t.parquet"
    )
    return folder / "t.parquet"


def comes_back_unchanged(path):
    origins = [document.origin for document in documents_of(opened(path, origins=True))]
    content = parquet_bytes([origin.cells for origin in origins], origins[0].table.schema)
    return parquet.ParquetFile(io.BytesIO(content)).read().equals(parquet.ParquetFile(path).read(), True)


@pytest.mark.parametrize(
    ("feature", "cells", "labels"),
    [
        (None, ["x", None, "y"], [("x",), (), ("y",)]),
        (None, [-1, 0, 1], [("-1",), ("0",), ("1",)]),
        (None, [[0, 1], [1, 1], [0, 0]], [("1",), ("0", "1"), NO_LABEL]),
        (None, [{"x": 1.0, "y": 0.0}, {"y": 1.0}, None], [("x",), ("y",), ()]),
        (CLASSES, [-1, 0, 1], [(), ("neg",), ("pos",)]),
        ({"_type": "Sequence", "feature": CLASSES}, [[0, 1], [], None], [("neg", "pos"), NO_LABEL, ()]),
        ([CLASSES], [[1], [0], [1, 0]], [("pos",), ("neg",), ("pos", "neg")]),
    ],
)
def test_labels_are_read_by_name_and_written_back_by_number(tmp_path, feature, cells, labels):
    path = saved(tmp_path, feature, label=cells)
    assert [found for _, found, _ in read(path)] == labels
    assert comes_back_unchanged(path)


def test_times_in_nanoseconds_are_read_and_written_back(tmp_path):
    ticks, stamp = [1_700_000_000_123_456_789, 1_700_000_000_000_000_000, None], pyarrow.timestamp("ns")
    path = saved(
        tmp_path,
        at=pyarrow.array(ticks, stamp),
        zoned=pyarrow.array(ticks, pyarrow.timestamp("ns", "UTC")),
        took=pyarrow.array([1, 1000, None], pyarrow.duration("ns")),
        hour=pyarrow.array([1, 1000, None], pyarrow.time64("ns")),
        nested=pyarrow.array(
            [[{"at": each}] for each in ticks], pyarrow.list_(pyarrow.struct({"at": stamp}))
        ),
        keyed=pyarrow.array([[("k", each)] for each in ticks], pyarrow.map_(pyarrow.string(), stamp)),
    )
    fine, whole, missing = (each.origin.cells["at"] for each in documents_of(opened(path, origins=True)))
    assert (fine, fine.value) == ("2023-11-14 22:13:20.123456789", datetime(2023, 11, 14, 22, 13, 20, 123456))
    assert (whole, missing) == (datetime(2023, 11, 14, 22, 13, 20), None)
    assert comes_back_unchanged(path)


def test_parquet_without_its_library_names_the_fix(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in refusal(put(tmp_path / "t.parquet", b"PAR1"))
