"""Catalogs, macros and messages as they come from disk."""

import json

import pytest
from weft_ui import A2uiValidationError, ExpressFormat, OutlineFormat


def test_a_folder_of_macros_has_extensions_in_any_case_and_no_hidden_files(tmp_path):
    (tmp_path / "Tide.OUTLINE").write_bytes("\ufeffTide(time) - High water\r\n---\r\nCard\r\n $time\r\n".encode())
    (tmp_path / "._Tide.outline").write_bytes(b"\x00\x05\x16\x07\xff")
    (tmp_path / "old.json").mkdir()
    (event,) = ExpressFormat(macros=[tmp_path]).create_conversation().finish('root = Tide("six")')
    assert {it["component"] for it in event["message"]["createSurface"]["components"]} == {"Card", "Text"}


def test_a_catalog_may_be_a_path(tmp_path):
    path = tmp_path / "boats.json"
    path.write_text(json.dumps({"catalogId": "boats", "components": {"Berth": {}}}), "utf-8-sig")
    for given in (path, str(path)):
        assert [it.catalog_id for it in ExpressFormat([given]).catalogs] == ["boats"]
    with pytest.raises(TypeError, match="a list of catalogs"):
        ExpressFormat("extended")


def test_decompile_takes_bytes_and_refuses_what_it_cannot_read():
    weft = ExpressFormat()
    (event,) = weft.create_conversation().finish('root = Text("Café")')
    line = json.dumps(event["message"], ensure_ascii=False)
    assert 'root = Text("Café")' in weft.decompile(f"{line}\r\n".encode("utf-8-sig"))
    for wrong in ("nonsense", f"{line}\n{line[:-9]}", [{"text": "Not a message"}]):
        with pytest.raises(A2uiValidationError):
            weft.decompile(wrong)


def test_outline_refuses_to_print_a_catalog_that_it_lacks():
    (event,) = OutlineFormat(["extended"]).create_conversation().finish('<ui>Card Stat "Berths" 12</ui>')
    with pytest.raises(A2uiValidationError, match="there is no catalog"):
        OutlineFormat().decompile([event["message"]])
