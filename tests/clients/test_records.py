import gzip
import json
import tracemalloc

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from mind_tui.clients import records as module
from mind_tui.clients.records import Records
from mind_tui.errors import MindError

TEXT = '{"a": "café"}\n{"a": 2}\n'


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-32"),
        TEXT.encode("cp1252"),
        bytes(100) + TEXT.encode(),
        TEXT.replace("\n", "\r\n\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", "").encode(),
        TEXT.replace("}", ",}").encode(),
        TEXT.replace("{", "{\n  ").encode(),
        json.dumps([{"a": "café"}, {"a": 2}], indent=2).encode(),
        gzip.compress(TEXT.encode(), mtime=0),
        zstandard.compress(TEXT.encode()),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "f").write_bytes(saved)
    records = Records(tmp_path / "f")
    assert (list(records.lines()), records.skipped) == ([{"a": "café"}, {"a": 2}], 0)


def test_torn_lines_are_counted_and_the_first_is_named(tmp_path):
    (tmp_path / "f").write_text('{"a": 1}\n{"a": "to\n7\n' + "[" * 50_000 + '\n{"a": 2}\n{"a')
    records = Records(tmp_path / "f")
    assert list(records.lines()) == [{"a": 1}, {"a": 2}]
    assert (records.skipped, records.first_problem) == (4, "line 2: not whole JSON")


def test_damaged_compression_is_named(tmp_path):
    (tmp_path / "f").write_bytes(gzip.compress(TEXT.encode(), mtime=0)[:-12])
    with pytest.raises(MindError, match="damaged gzip"):
        list(Records(tmp_path / "f").lines())


def test_a_huge_line_keeps_both_ends_of_its_text_in_little_memory(tmp_path):
    long = {"text": "start " + "line of output\0\n" * 800_000 + " end", "exit_code": 1}
    wide = {"cells": [0] * 1_000_000}
    (tmp_path / "f").write_text(f'{json.dumps(long)}\n{json.dumps(wide)}\n{{"a": 1}}\n')
    records = Records(tmp_path / "f")
    tracemalloc.start()
    first, last = records.lines()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6_000_000
    assert (first["text"][:5], first["text"][-3:], first["exit_code"]) == ("start", "end", 1)
    assert (last, records.skipped) == ({"a": 1}, 1)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text('a"\\\n配{]', max_size=400), max_size=4), st.integers(30, 90))
def test_shortening_leaves_valid_json_wherever_chunks_and_cuts_fall(tmp_path_factory, texts, chunk):
    path = tmp_path_factory.getbasetemp() / "shortened.json"
    path.write_text(json.dumps({"m": [{"text": text} for text in texts]}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_CHUNK", chunk)
        patch.setattr(module, "_STRING_END", 60)
        header, *read = Records(path).document("m")
        (whole,) = Records(path).lines()
    assert header == {"m": []}
    for text, *kept in zip(texts, read, whole["m"], strict=True):
        for found in (record["text"] for record in kept):
            assert (found[:8], found[-1:]) == (text[:8], text[-1:]) or text.endswith("\\")
            assert found == text or len(json.dumps(text)) > 120


@pytest.mark.parametrize("torn", [b'{"a": "\xe2\x80\n', b'{"a": "\xe3\x81\n'])
def test_a_line_in_another_encoding_or_torn_in_a_letter_spoils_no_other(tmp_path, torn):
    line = '{"a": "“café”"}\n'
    (tmp_path / "f").write_bytes(line.encode() + torn + line.encode("cp1252") + line.encode())
    records = Records(tmp_path / "f")
    assert (list(records.lines()), records.skipped) == ([{"a": "“café”"}] * 3, 1)
