import asyncio

from core import pacing
from memoryproject.http.gate import LARGE_BYTES, Gate


def test_a_large_write_gives_way_only_while_another_space_has_a_request(monkeypatch):
    pauses = []
    monkeypatch.setattr(pacing._clear, "wait", pauses.append)

    def pauses_now():
        pauses.clear()
        monkeypatch.setattr(pacing, "_working_until", 0)
        pacing.give_way()
        return bool(pauses)

    async def requests():
        gate, seen = Gate(4), []
        async with gate.place("busy", "writes", LARGE_BYTES):
            async with gate.place("busy"):
                seen.append(pauses_now())
            async with gate.place("quiet"):
                seen.append(pauses_now())
            return [*seen, pauses_now()]

    assert asyncio.run(requests()) == [False, True, False]
