import asyncio

from memoryproject.http.threads import Threads


def answer_to(application, parts):
    """The status and the body. `parts` are the request's, each with the seconds until it arrives."""
    scope = {"type": "http", "method": "POST", "path": "/", "query_string": b"", "http_version": "1.1"}
    sent = []

    async def receive():
        await asyncio.sleep(parts[0][0])
        return {"type": "http.request", "body": parts.pop(0)[1], "more_body": bool(parts)}

    async def send(message):
        sent.append(message)

    request = Threads(application)(scope | {"headers": [(b"content-length", b"4")]}, receive, send)
    asyncio.run(asyncio.wait_for(request, 20))
    return sent[0]["status"], b"".join(message["body"] for message in sent[1:])


def test_a_refusal_does_not_wait_for_a_body_that_never_comes():
    def refuse(environ, start_response):
        start_response("401 Unauthorized", [])
        return [b"no"]

    assert answer_to(refuse, [(3600, b"body")]) == (401, b"no")


def test_a_body_is_whole_however_it_arrives():
    def echo(environ, start_response):
        start_response("200 OK", [])
        return [environ["wsgi.input"].read(4)]

    for parts in ([(0, b"body")], [(0, b"bo"), (0, b"dy")], [(0.15, b"bo"), (0, b"dy")]):
        assert answer_to(echo, parts) == (200, b"body")
