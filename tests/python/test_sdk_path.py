"""The official SDK's main path, under its names."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import weft_ui
from a2ui.core.basic_catalog import BasicCatalog
from a2ui.utils import validate_payload
from weft_ui import (
    A2uiCatalogError,
    A2uiCompilationError,
    A2uiGenerator,
    A2uiPart,
    A2uiValidationError,
    Catalog,
    CatalogConfig,
    ComponentPruningTransformer,
    ExpressFormat,
    ExpressFormatFactory,
    OutlineFormat,
    SkillGenerator,
    TextPart,
)

ROOT = Path(__file__).parents[2]
SHARED = os.environ.get("WEFT_SHARED")
BASIC = Catalog.basic().catalog_id
REPLY = """Here.
<a2ui>
root = Column([title, go])
title = Text("Hé 🙂")
go = Button(Text("Go"), _, Event("go"))
</a2ui>"""


@pytest.fixture
def catalog(tmp_path: Path) -> CatalogConfig:
    text = json.dumps(Catalog.basic().to_json(), indent=1).replace("\n", "\r\n")
    (tmp_path / "catalog.json").write_text(text, "utf-8-sig")
    return CatalogConfig.from_path(str(tmp_path / "catalog.json"))


def messages_of(parts):
    return [message for part in parts if isinstance(part, A2uiPart) for message in part.a2ui]


def test_the_wheel_needs_nothing_else(tmp_path):
    script = f"import sys; sys.path.insert(0, {str(Path(weft_ui.__file__).parents[1])!r}); import weft_ui, doctest"
    script += "; failed, tried = doctest.testmod(weft_ui); assert tried and not failed"
    subprocess.run([sys.executable, "-I", "-S", "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize(("key", "version"), [("1.0", "1.0"), ("v1.0", "v1.0"), ("v0.9", "v0.9")])
def test_a_processor_speaks_its_renderers_dialect(catalog, key, version):
    example = messages_of(ExpressFormat().create_parser().parse_response('<a2ui>root = Text("Shown")</a2ui>'))
    generator = A2uiGenerator([catalog], examples=[example], inference_format_factory=ExpressFormatFactory())
    processor = generator.create_processor({key: {"supportedCatalogIds": [BASIC]}})
    assert 'Text("Shown")' in processor.prompt_snippet
    text, ui = processor.parse_response(REPLY)
    assert (text, text.text) == (TextPart("Here."), "Here.")
    assert {message["version"] for message in ui.a2ui} == {version}
    assert json.loads(json.dumps(ui)) == {"a2ui": ui.a2ui}
    assert processor.format.validate(ui.a2ui) == []
    if version == "v1.0":
        validate_payload([BasicCatalog(version)], ui.a2ui)


def test_chunks_show_the_screen_before_the_reply_ends():
    parser, whole = ExpressFormat().create_parser(), ExpressFormat().create_parser()
    first = REPLY.index("go =")
    assert messages_of(parser.parse_chunk(REPLY[:first]))[0]["createSurface"]["components"][1]["text"] == "Hé 🙂"
    for letter in REPLY[first:]:
        parser.parse_chunk(letter)
    assert parser.finish() == []
    whole.parse_response(REPLY)
    assert parser.conversation.snapshot() == whole.conversation.snapshot()


def test_a_reply_raises_only_when_nothing_can_be_shown():
    processor = A2uiGenerator(inference_format_factory=ExpressFormatFactory()).create_processor()
    with pytest.raises(A2uiCompilationError, match=r"line 3.*Gizmo") as raised:
        processor.parse_response("Hm.\n<a2ui>\nroot = Gizmo(1)\n</a2ui>")
    assert (raised.value.line, raised.value.partial_results[0].text) == (3, "Hm.")
    assert "Card" in raised.value.hint
    partly, parser = 'root = Row([Text("a"), Gizmo(1)])', processor.create_parser()
    assert len(parser.compile(partly)[0]["createSurface"]["components"]) == 2
    assert [it["code"] for it in parser.diagnostics] == ["unknown-component"]
    with pytest.raises(A2uiValidationError):
        processor.parse_response(partly, wrapped=False, strict=True)
    assert processor.parse_response("Only words.") == [TextPart("Only words.")]


def test_a_bad_setup_names_its_cause(tmp_path):
    with pytest.raises(A2uiCatalogError, match=r"absent\.json"):
        CatalogConfig.from_path(tmp_path / "absent.json")
    with pytest.raises(A2uiCatalogError, match="no catalog in common"):
        A2uiGenerator().create_processor({"1.0": {"supportedCatalogIds": ["urn:other"]}})
    with pytest.raises(A2uiValidationError, match="in an example"):
        ExpressFormat(examples=[[{"version": "1.0", "createSurface": {}}]])
    with pytest.raises(A2uiValidationError, match=r"0\.9\.1"):
        ExpressFormat(version="7")


def test_pruning_shapes_the_prompt_and_the_grammar():
    pruned = OutlineFormat([CatalogConfig(Catalog.basic(), [ComponentPruningTransformer(["Text", "Row"])])])
    for text in (pruned.grammar(), pruned.grammar("lark"), pruned.prompt):
        assert "Row" in text and "Slider" not in text


def test_skills_overwrite_only_their_own(catalog, tmp_path):
    skills = SkillGenerator(ExpressFormat([catalog.catalog])).generate_skillset()
    for _ in range(2):
        assert list(skills.export_to_directory(str(tmp_path))) == [
            "a2ui-core/SKILL.md",
            "a2ui-basic/SKILL.md",
        ]
    core = tmp_path / skills["a2ui-core"].filename
    core.write_text(core.read_text() + "Mine.")
    with pytest.raises(FileExistsError):
        skills.export_to_directory(tmp_path)
    assert core.read_text().endswith("Mine.")


@pytest.mark.skipif(not SHARED, reason="WEFT_SHARED is not set")
def test_the_goldens_give_the_messages_of_the_command():
    goldens = json.loads(Path(f"{SHARED}/a2ui/express-goldens/examples.json").read_text())
    assert len(goldens) == 43
    for golden in goldens:
        reply = f"<a2ui>\n{golden['express']}\n</a2ui>"
        command = [ROOT / "target/debug/weft", "compile", "--chunk", "1000000"]
        native = subprocess.run(command, input=reply.encode(), capture_output=True, check=True).stdout
        ours = messages_of(ExpressFormat().create_parser().parse_response(reply))
        assert json.dumps(ours) == json.dumps([json.loads(it) for it in native.splitlines()]), golden["name"]
