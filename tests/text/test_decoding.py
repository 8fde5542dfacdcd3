import pytest

from reroll.text.decoding import decode, is_unicode, read_bytes
from support import refusal


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(encoding, newline):
    saved = f"Zoë’s café{newline}5 ± 2{newline}".encode(encoding)
    assert decode(saved, "a.md") == "Zoë’s café\n5 ± 2\n"


def test_a_picture_is_not_taken_for_text():
    assert "not a text file" in refusal(decode, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a.md")


def test_a_file_is_read_up_to_its_limit_and_refused_past_it(project):
    path = project.write("a.md", b"12345")
    assert read_bytes(path, limit=5) == b"12345"
    assert "over the limit of 4 bytes" in refusal(read_bytes, path, limit=4)


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf"])
def test_an_empty_file_is_empty_text(data):
    assert decode(data, "a.md") == ""


def test_no_encoding_is_guessed_or_taken_from_a_declaration():
    saved = '<?xml version="1.0" encoding="shift_jis"?>日本語、です。'.encode("shift_jis")
    assert "not a text file" in refusal(decode, saved, "a.md")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250"])
def test_a_caller_can_ask_whether_a_file_was_unicode(encoding):
    assert is_unicode("José".encode(encoding)) == encoding.startswith("utf")
