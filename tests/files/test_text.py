import codecs

import pytest

from mind_tui.errors import MindError
from mind_tui.files.text import read_text

# In Windows-1252, the three bytes before the full stop happen to be valid UTF-8.
TEXT = "# Règles\n\n- Écrire «\xa0café\xa0».\n"
SAVED = {
    "utf-8": b"",
    "utf-8-sig": b"",
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "cp1252": b"",
}


@pytest.mark.parametrize("encoding", SAVED)
def test_a_document_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "f").write_bytes(SAVED[encoding] + TEXT.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "f", 1000) == TEXT


def test_an_encoding_that_cannot_be_read_is_refused(tmp_path):
    (tmp_path / "f").write_bytes("必ずテストする。".encode("shift_jis"))
    with pytest.raises(MindError, match="save it as UTF-8"):
        read_text(tmp_path / "f", 1000)


@pytest.mark.parametrize("encoding", SAVED)
def test_the_managed_block_is_written_as_its_file_is(cli, tmp_path, encoding):
    path, before = tmp_path / "AGENTS.md", SAVED[encoding] + TEXT.encode(encoding)
    path.write_bytes(before)
    cli("remember", "Always write “naïve” with its dots.")
    assert cli("export", "--block", path).code == 0
    assert path.read_bytes().startswith(before)
    text = read_text(path, 1000)
    assert text.startswith(TEXT)
    assert "“naïve”" in text
