"""Conversations, streams and macros."""

import asyncio
import json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal, TypedDict
from uuid import UUID

import pytest
from weft_ui import (
    A2uiCatalogError,
    A2uiRequestProcessor,
    A2uiValidationError,
    Action,
    ActionEvent,
    Button,
    Card,
    Catalog,
    Column,
    ComponentRef,
    DynamicString,
    ExpressFormat,
    ExpressFormatFactory,
    MacroExpander,
    OutlineFormat,
    Text,
    macro,
)

NOTICE = "This content could not be shown."


class Size(Enum):
    SMALL = "caption"
    LARGE = "body"


class Line(TypedDict):
    name: str


@macro
def user_card(
    name: DynamicString, body: ComponentRef, size: Size = Size.SMALL, lines: list[Line] | None = None
) -> Card:
    """A person.

    Args:
        name: What they
            are called.
    """
    return Card(child=Column(children=[Text(text=name, variant=size.value), body]))


@macro(template='root = Button(Text($/state), _, Event("stop", {order: $/order, state: $/state}))')
async def order_status(order: Annotated[str, "its number"], tone: Literal["a", "b"] = "a") -> dict[str, str]:
    if order == "bad":
        raise LookupError("SECRET row")
    await asyncio.sleep(60 if order == "slow" else 0)
    return {"state": "SECRET"}


def components(conversation):
    return {it["id"]: it for it in conversation.snapshot()[0]["createSurface"]["components"]}


def click(source, name, **context):
    action = {"name": name, "surfaceId": "main", "sourceComponentId": source, "context": context}
    return {"version": "1.0", "action": action | {"timestamp": "2026-01-01T00:00:00Z"}}


def test_hints_and_docstrings_are_what_the_model_is_told():
    prompt = ExpressFormat(macros=[user_card, order_status]).prompt
    assert "UserCard(name~ /* What they are called. */, body: component, size?: " in prompt
    assert '"caption"|"body", lines?: [{name}]) - A person.' in prompt
    assert 'OrderStatus(order /* its number */, tone?: "a"|"b")' in prompt
    with pytest.raises(A2uiCatalogError, match="not decorated"):
        ExpressFormat(macros=[len])


def test_a_sync_macro_is_expanded_in_the_first_message():
    conversation = ExpressFormat(macros=[user_card]).create_conversation()
    (event,) = conversation.finish('<a2ui>root = UserCard($/who, Text("Bio"), "body")</a2ui>')
    shown = event["message"]["createSurface"]["components"]
    assert sorted(it["component"] for it in shown) == ["Card", "Column", "Text", "Text"]
    assert components(conversation)["root___text_2"] | {"id": ""} == {
        "id": "",
        "component": "Text",
        "text": {"@path": "/who"},
        "variant": "body",
    }


@pytest.mark.parametrize("version", ["1.0", "v1.0", "0.9"])
def test_the_two_steps_of_the_official_expander(version):
    @macro("Go")
    def go(label: str):
        return Button(child=Text(text=label), action=Action(event=ActionEvent(name="go")))

    expander = MacroExpander([go], passthrough_components=["Row"])
    catalog = expander.transform_to_inference_catalog(Catalog.basic(version))
    assert list(catalog.components) == ["Row", "Go"]
    (part,) = A2uiRequestProcessor([catalog], None, ExpressFormatFactory()).parse_response('root = Go("On")', False)
    sent = expander.transform_to_transport(part.a2ui)
    assert '"Go"' in json.dumps(part) and '"Button"' in json.dumps(sent)
    assert sent[0]["version"] == part.a2ui[0]["version"] and ExpressFormat().validate(sent) == []


def test_template_files_work_under_outline():
    outline = OutlineFormat(macros=[Path(__file__).parents[2] / "examples/macros"])
    express = ExpressFormat(outline.catalogs).create_parser()
    reply = outline.decompile(express.compile('root = Section("Today", [Metric("Orders", "128")])'))
    conversation = outline.create_conversation()
    assert all("message" in event for event in conversation.stream(reply))
    assert "Orders" in [it.get("text") for it in components(conversation).values()]


def test_an_async_macro_does_not_hold_up_the_stream():
    async def main():
        release = asyncio.Event()

        @macro
        async def late():
            await release.wait()
            return 'root = Text("Late")'

        async def chunks():
            for chunk in ["<a2ui>root = Column([a, b])\na = Late()\n", None, b'b = Text("Early")\n</a2ui>']:
                yield chunk

        texts = []
        async for event in ExpressFormat(macros=[late]).create_conversation().astream(chunks()):
            texts += [word for word in ("Early", "Late") if word in json.dumps(event)]
            if texts:
                release.set()
        return texts

    assert asyncio.run(main()) == ["Early", "Late"]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_failed_or_slow_macro_costs_one_component(caplog, is_async):
    conversation = ExpressFormat(macros=[order_status]).create_conversation(macro_timeout=0.5)
    reply = '<a2ui>root = Row([a, b, c])\na = OrderStatus("bad")\n'
    reply += 'b = OrderStatus("slow")\nc = OrderStatus("1")</a2ui>'

    async def main():
        return [it async for it in conversation.astream(reply)] if is_async else conversation.finish(reply)

    faults = [event["diagnostic"] for event in asyncio.run(main()) if "diagnostic" in event]
    shown = components(conversation)
    assert (shown["a"]["text"], shown["b"]["text"], shown["c"]["component"]) == (NOTICE, NOTICE, "Button")
    assert len(faults) == 2 and "SECRET" not in json.dumps(faults) and "SECRET row" in caplog.text


def test_secrets_reach_no_prompt_even_after_a_restart():
    weft = ExpressFormat(macros=[order_status])
    first = weft.create_conversation()
    first.finish(
        '<a2ui>root = Row([o, TextField("Pin", $/pin, variant="obscured"), go])\no = OrderStatus("7")\n'
        'go = Button(Text("Go"), _, Event("go", {pin: $/pin, n: 1}))</a2ui>'
    )
    for conversation in (first, weft.create_conversation(json.dumps(first.save()))):
        assert 'OrderStatus("7")' in conversation.screen() and "SECRET" not in conversation.screen()
        assert "SECRET" in json.dumps(conversation.snapshot())
        assert conversation.for_model(click("o", "stop", order="7", state="SECRET"))["context"] == {"order": "7"}
        assert conversation.for_model(click("go", "go", pin="1234", n=1))["context"] == {"n": 1}
        with pytest.raises(A2uiValidationError, match="nothing on the screen offers"):
            conversation.for_model(click("go", "other"))
        (edit,) = conversation.finish('<a2ui>$/note = "x"</a2ui>')
        assert edit["message"]["updateDataModel"]["path"] == "/note"


@pytest.mark.parametrize("is_async", [False, True])
def test_a_broken_stream_settles_the_screen_and_then_raises(is_async):
    conversation, events = ExpressFormat().create_conversation(), []

    def chunks():
        yield '<a2ui>root = Row([a, b])\na = Text("A")\n'
        raise ConnectionError

    async def async_chunks():
        for chunk in chunks():
            yield chunk

    async def main():
        async for event in conversation.astream(async_chunks()):
            events.append(event)

    with pytest.raises(ConnectionError):
        asyncio.run(main()) if is_async else events.extend(conversation.stream(chunks()))
    assert events[1]["message"]["updateComponents"]["components"][0]["children"] == ["a"]


def test_a_macro_may_answer_with_what_a_database_gives():
    @dataclass
    class Booking:
        number: UUID
        night: date
        euros: Decimal

    @macro(template='root = Text(formatString("${/number} ${/night} ${/euros}"))')
    def booking(berth: str) -> Booking:
        return Booking(UUID(int=7), date(2027, 5, 1), Decimal("41.50"))

    events = json.dumps(OutlineFormat(macros=[booking]).create_conversation().finish('<ui>Booking "B4"</ui>'))
    assert f'"number": "{UUID(int=7)}", "night": "2027-05-01", "euros": 41.5' in events


@pytest.mark.parametrize("reply", ['<ui>"Café"</ui>', '<ui>"Café"</ui>'.encode()])
def test_a_whole_reply_streams_as_one_chunk(reply):
    async def gather():
        return [event async for event in OutlineFormat().create_conversation().astream(reply)]

    whole = OutlineFormat().create_conversation().finish(reply)
    assert list(OutlineFormat().create_conversation().stream(reply)) == asyncio.run(gather()) == whole


def test_a_wrong_option_is_named_in_the_callers_terms():
    with pytest.raises(A2uiCatalogError, match="there is no catalog `extnded`"):
        OutlineFormat(["extnded"])
    with pytest.raises(A2uiValidationError, match=r"0\.9 and 0\.8\n"):
        OutlineFormat(version="2")
    with pytest.raises(TypeError, match="a list of macros"):
        OutlineFormat(macros=user_card)
