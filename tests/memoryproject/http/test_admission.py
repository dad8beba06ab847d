import asyncio
import sys
import threading
from collections import Counter
from contextlib import asynccontextmanager

import httpx
import pytest
from mcp import types

from memoryproject.http import admission
from memoryproject.http.admission import destination
from memoryproject.http.gate import LARGE_BYTES, NO_SPACE, SPACE_THREADS, Gate
from memoryproject.mcp import server


def test_short_requests_run_a_few_at_a_time_and_a_failure_frees_its_place():
    gate, inside, most = Gate(2, seconds=3600), set(), []

    async def request(number):
        async with gate.place():
            inside.add(number)
            await asyncio.sleep(0)
            most.append(len(inside))
            inside.remove(number)
            raise ValueError

    async def six():
        await asyncio.gather(*map(request, range(6)), return_exceptions=True)

    asyncio.run(six())
    assert (len(most), max(most)) == (6, 2)


def test_a_request_that_waits_lets_the_next_one_in():
    gate, ended = Gate(1, seconds=0.01), []

    async def both():
        answered = asyncio.Event()

        async def slow():
            async with gate.place():
                await answered.wait()
                ended.append("slow")

        async def quick():
            async with gate.place():
                ended.append("quick")
                answered.set()

        await asyncio.wait_for(asyncio.gather(slow(), quick()), 60)

    asyncio.run(both())
    assert ended == ["quick", "slow"]


class Crowd:
    """Requests that stay inside a gate until they are let go."""

    def __init__(self, gate):
        self.gate, self.inside, self.tasks = gate, [], []

    async def send(self, space, count=1, **request):
        self.tasks += [asyncio.create_task(self._request(space, request)) for _ in range(count)]
        return await self.settled()

    async def finish(self, count=1):
        for _, done in self.inside[:count]:
            done.set()
        return await self.settled()

    async def settled(self):
        for _ in range(10):
            await asyncio.sleep(0)
        return Counter(space for space, _ in self.inside)

    async def _request(self, space, request):
        async with self.gate.place(space, **request):
            self.inside.append(entry := (space, asyncio.Event()))
            try:
                await entry[1].wait()
            finally:
                self.inside.remove(entry)


def test_a_space_has_all_places_until_another_is_asked_for():
    async def requests():
        crowd = Crowd(Gate(4, seconds=3600))
        await crowd.send(NO_SPACE)
        await crowd.finish()
        assert await crowd.send("busy", 30) == {"busy": 4}
        await crowd.send("quiet")
        assert await crowd.finish() == {"busy": 3, "quiet": 1}
        assert await crowd.finish(4) == {"busy": 2}
        assert await crowd.send("quiet") == {"busy": 2, "quiet": 1}
        assert await crowd.finish(2) == {"busy": 1, "quiet": 1}

    asyncio.run(requests())


def test_a_shared_process_takes_a_spaces_large_writes_singly_and_its_others_beside_them():
    async def requests():
        crowd = Crowd(Gate(16, seconds=3600))
        await crowd.send("quiet")
        assert (await crowd.send("busy", 3, lane="writes", size=LARGE_BYTES))["busy"] == 1
        assert (await crowd.send("busy", 9, lane="writes"))["busy"] == 3
        assert (await crowd.send("busy", 4))["busy"] == 7

    asyncio.run(requests())


def test_threads_switch_sooner_only_while_a_large_write_has_another_space_beside_it():
    async def requests():
        crowd, usual, sooner = Crowd(Gate(4, seconds=3600)), sys.getswitchinterval(), []
        for step in (
            crowd.send("busy", lane="writes", size=LARGE_BYTES),
            crowd.send("quiet"),
            crowd.finish(),
        ):
            await step
            sooner.append(sys.getswitchinterval() < usual)
        return sooner

    assert asyncio.run(requests()) == [False, True, False]


def test_flooded_spaces_take_turns():
    async def requests():
        crowd = Crowd(Gate(1, seconds=3600))
        for space in "abc":
            await crowd.send(space, 10)
        return "".join([(await crowd.finish()).popitem()[0] for _ in range(6)])

    assert asyncio.run(requests()) == "abcabc"


def test_long_requests_of_one_space_leave_threads_for_others():
    async def requests():
        crowd = Crowd(Gate(4, seconds=0))
        await crowd.send("busy", 30)
        for _ in range(10):
            await crowd.settled()
        return await crowd.send("quiet")

    assert asyncio.run(requests()) == {"busy": SPACE_THREADS, "quiet": 1}


@pytest.mark.parametrize("steps", range(4))
def test_a_request_cancelled_as_its_turn_comes_keeps_no_place(steps):
    async def requests():
        crowd = Crowd(Gate(1, seconds=3600))
        await crowd.send("first")
        await crowd.send("cancelled")
        await crowd.send("last")
        crowd.inside[0][1].set()
        for _ in range(steps):
            await asyncio.sleep(0)
        crowd.tasks[1].cancel()
        return await crowd.settled()

    assert asyncio.run(requests()) == {"last": 1}


def test_only_writes_have_a_lane():
    def lane(method, route):
        return destination(method, f"/api/v1/spaces/a|b{route}")

    writes = [("POST", "/episodes/"), ("PATCH", ""), ("DELETE", "/memories/1"), ("PUT", "/documents/search")]
    assert {lane(*write) for write in writes} == {("a|b", "writes")}
    assert lane("POST", "/import") == ("a|b", "uploads")
    reads = [("GET", "/episodes"), ("POST", "/recall"), ("POST", "/recalls/1/feedback"), ("POST", "/nothing")]
    assert {lane(*read) for read in reads} == {("a|b", None)}


def test_a_flooded_space_holds_three_threads_while_others_are_served(db, monkeypatch):
    monkeypatch.setattr("memoryproject.http.warmup.warm_up", lambda: None)
    from memoryproject import asgi

    inside, served, lock_is_free = [], [], asyncio.Event()

    async def django(scope, receive, send):
        if scope["path"].endswith("/busy/episodes"):
            inside.append(scope)
            await lock_is_free.wait()
        served.append(scope["path"])
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body"})

    async def flood():
        transport = httpx.ASGITransport(asgi.application)
        async with httpx.AsyncClient(
            transport=transport, base_url="http://localhost/api/v1/spaces"
        ) as client:
            writes = [asyncio.create_task(client.post("/busy/episodes")) for _ in range(35)]
            for _ in range(100):  # each write goes as far as it can
                await asyncio.sleep(0)
            for path in ("/quiet/episodes", "/busy/recall", "/quiet/recall"):
                await client.post(path)
            held = len(inside), len(served)
            lock_is_free.set()
            await asyncio.gather(*writes)
            return held

    monkeypatch.setattr(asgi, "django_application", django)
    monkeypatch.setattr(admission, "gate", Gate(16))
    assert (asyncio.run(flood()), len(served)) == ((3, 3), 38)


def test_a_space_flooded_over_mcp_holds_three_threads_while_others_are_served(api, monkeypatch):
    from memoryproject.mcp.http import application

    inside, waiting, lock_is_free = [], [], threading.Event()

    def call_tool(key, space_name, tool, name, arguments):
        if (space_name, name) == ("busy", "remember"):
            inside.append(name)
            lock_is_free.wait(60)
        return types.CallToolResult(content=[])

    class Watched(Gate):
        @asynccontextmanager
        async def place(self, space, lane, size):
            if lane:
                waiting.append(space)
            async with super().place(space, lane, size):
                yield

    async def flood():
        headers = {"Authorization": f"Bearer {api.key}", "Accept": "application/json"}
        async with httpx.AsyncClient(transport=httpx.ASGITransport(application), headers=headers) as client:

            async def call(space, tool):
                body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}}
                return (await client.post(f"http://localhost/mcp/{space}", json=body)).json()["result"]

            writes = [asyncio.create_task(call("busy", "remember")) for _ in range(35)]
            while len(waiting) < 35 and not any(write.done() for write in writes):
                await asyncio.sleep(0.01)
            for space, tool in (("quiet", "remember"), ("busy", "recall"), ("quiet", "recall")):
                await call(space, tool)
            held = len(inside), sum(write.done() for write in writes)
            lock_is_free.set()
            await asyncio.gather(*writes)
            return held

    monkeypatch.setattr(server, "call_tool", call_tool)
    monkeypatch.setattr(admission, "gate", Watched(4, seconds=0.01))
    assert (asyncio.run(flood()), len(inside)) == ((3, 0), 35)
