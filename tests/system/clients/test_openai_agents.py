"""The session for OpenAI's Agents SDK. The SDK itself runs in a process of its own."""

import asyncio
import json
import threading

import pytest

from memoryproject_client import adapter_episodes
from memoryproject_client.openai_agents import MemorySession
from tests.clients.stand_ins import run_program

CONVERSATION = """
import asyncio, json
from agents import Agent, Runner, SessionSettings, SQLiteSession, function_tool
from agents.memory import Session
from memoryproject_client.openai_agents import MemorySession

@function_tool
def weather(city: str) -> str:
    return f"Sleet in {city}"

async def main():
    agent = Agent(name="Assistant", tools=[weather])
    assert isinstance(MemorySession("chat"), Session)
    await Runner.run(agent, "How is the weather at Marta's?", session=MemorySession("chat"))
    result = await Runner.run(agent, "Thank you", session=MemorySession("chat"))
    ours, theirs = MemorySession("chat"), SQLiteSession("chat")
    await theirs.add_items(result.to_input_list())
    for limit in (None, 1, 3, 100):
        assert await ours.get_items(limit) == await theirs.get_items(limit), limit
    assert await ours.pop_item() == await theirs.pop_item()
    await Runner.run(agent, "Bye", session=MemorySession("chat", session_settings=SessionSettings(limit=1)))
    await Runner.run(agent, "Later", session=MemorySession("chat", session_settings={"limit": 1}))
    print(json.dumps(result.to_input_list()))

asyncio.run(main())
"""

ITEMS = [
    {"role": "user", "content": "NUL \x00 and half a pair \ud83d"},
    {"role": "user", "content": "  "},
    {"role": "user", "content": "  "},
    {
        "role": "user",
        "content": [
            {"type": "input_text", "text": "Whose heron is this?"},
            {"type": "input_image", "image_url": "data:image/png;base64," + "QUJD" * 300_000},
        ],
    },
    {"type": "computer_call", "call_id": "1", "action": {"type": "click", "y": 1.0, "x": 2}},
    {
        "type": "function_call_output",
        "call_id": "2",
        "output": [{"type": "input_text", "text": "A grey one"}],
    },
]


def said(text):
    return {"role": "user", "content": text}


def test_a_runner_gets_its_history_back_and_its_turns_are_searchable(memory, live_instance, tmp_path):
    output, asked = run_program(CONVERSATION, tmp_path, live_instance, MEMORY_SPACE=memory.space)

    history = json.loads(output)
    assert [item.get("type") for item in history[1:4]] == [
        "reasoning",
        "function_call",
        "function_call_output",
    ]
    assert asked[2]["input"] == history[:-1]
    assert [item["content"] for item in asked[3]["input"]] == ["Thank you", "Bye"]
    assert len(asked[4]["input"]) == 2
    assert [(episode["speaker"], episode["text"]) for episode in memory.episodes.list(limit=5)] == [
        ("user", "How is the weather at Marta's?"),
        ("assistant", "[reasoning]"),
        ("assistant", 'weather({"city": "Tartu"})'),
        ("tool", "Sleet in Tartu"),
        ("assistant", "Noted."),
    ]
    hit = memory.search("sleet", mode="keyword")["results"][0]
    assert (hit["text"], hit["session"]) == ("Sleet in Tartu", "chat")


def test_every_item_comes_back_exactly_and_only_its_words_are_indexed(memory, monkeypatch):
    monkeypatch.setattr(adapter_episodes, "BATCH_ITEMS", 2)
    monkeypatch.setattr(adapter_episodes, "BATCH_BYTES", 10_000)
    session = MemorySession("chat", memory)
    memory.episodes.create("A note that is not the SDK's", session="chat")
    asyncio.run(session.add_items(ITEMS))
    asyncio.run(session.add_items([]))

    assert json.dumps(asyncio.run(session.get_items())) == json.dumps(ITEMS)
    assert asyncio.run(session.get_items(2)) == ITEMS[-2:]
    assert asyncio.run(session.get_items(0)) == asyncio.run(session.get_items(-1)) == []
    texts = [episode["text"] for episode in memory.episodes.list()]
    assert texts[-3:] == ["Whose heron is this?", "[computer_call]", "A grey one"]


def test_pops_at_the_same_moment_each_take_another_item(memory):
    session = MemorySession("chat", memory)

    async def pop_all():
        await session.add_items([said(text) for text in "abc"])
        return await asyncio.gather(*(session.pop_item() for _ in range(4)))

    assert sorted(item["content"] if item else "" for item in asyncio.run(pop_all())) == ["", "a", "b", "c"]


def test_a_cancelled_write_has_landed_when_its_caller_goes_on(memory, monkeypatch):
    session, released = MemorySession("chat", memory), threading.Event()
    add = session._add
    monkeypatch.setattr(session, "_add", lambda episodes: released.wait(10) and add(episodes))

    async def cancel():
        adding = asyncio.create_task(session.add_items([said("late")]))
        for _ in range(2):
            await asyncio.sleep(0.01)
            adding.cancel()
        asyncio.get_running_loop().call_later(0.05, released.set)
        with pytest.raises(asyncio.CancelledError):
            await adding
        return await session.pop_item()

    assert asyncio.run(cancel()) == said("late")


@pytest.mark.parametrize(("one", "other"), [("a/b", "a_b"), (" a", "a"), ("", ".."), ("x" * 600, "x" * 601)])
def test_clearing_a_session_leaves_one_with_a_like_id(memory, one, other):
    first, second = MemorySession(one, memory), MemorySession(other, memory)

    async def use():
        await first.add_items([said("first")])
        await second.add_items([said("second")])
        await first.clear_session()
        await first.clear_session()
        return await first.get_items(), await second.get_items()

    assert asyncio.run(use()) == ([], [said("second")])


def test_a_recall_in_a_tool_s_output_comes_back_but_is_not_served_again(memory):
    fact = memory.remember("The padlock opens with Quillon")
    output = {"type": "function_call_output", "call_id": "1", "output": memory.recall("padlock")["context"]}
    items = [{"role": "system", "content": "Be brief"}, said("What opens it?"), output]
    session = MemorySession("chat", memory)
    asyncio.run(session.add_items(items))
    memory.memories.delete(fact["id"])

    assert asyncio.run(session.get_items()) == items
    assert [episode["role"] for episode in memory.episodes.list()] == [None, "user", "tool"]
    assert "Quillon" not in json.dumps(memory.recall("padlock"))
