import assert from "node:assert/strict";
import { test } from "node:test";
import { Memory, RateLimited, ServerError, Unavailable, Unreachable } from "memoryproject-client";
import { connect, serve } from "./support.js";

test("a write whose answer was lost is done once", async () => {
  let attempts = 0;
  const memory = connect({
    async fetch(url, init) {
      const response = await fetch(url, init);
      if (++attempts < 3) throw new TypeError("fetch failed");
      return response;
    },
  });
  const episode = await memory.episodes.create({ text: "Once" });

  assert.equal(attempts, 3);
  assert.deepEqual(
    (await memory.episodes.list().all()).map(({ id }) => id),
    [episode.id],
  );
});

test("a busy server is asked again, until the time is up", async (context) => {
  const statuses = [503, 502, 200];
  const url = await serve(context, (_, response) => response.writeHead(statuses.shift() ?? 503).end("{}"));

  assert.deepEqual(await new Memory({ url }).me(), {});
  await assert.rejects(new Memory({ url, retryForMs: 150 }).me(), Unavailable);
});

test("a wait that is longer than retryForMs is not begun", async (context) => {
  const url = await serve(context, (_, response) => response.writeHead(429, { "Retry-After": "120" }).end());
  await assert.rejects(
    new Memory({ url }).me(),
    (error) => error instanceof RateLimited && error.retryAfterMs === 120_000,
  );
});

test("a fault of the server is not retried", async (context) => {
  let requests = 0;
  const url = await serve(context, (_, response) => response.writeHead(500).end(`<p>Failure ${++requests}`));

  await assert.rejects(new Memory({ url }).remember("x"), ServerError);
  assert.equal(requests, 1);
});

test("a redirect is not followed", async (context) => {
  const url = await serve(context, (_, response) => response.writeHead(307, { Location: "/login" }).end());
  await assert.rejects(new Memory({ url }).me(), { code: "redirect" });
});

test("an answer that stalls is given up, by the timeout or by a signal", async (context) => {
  const url = await serve(context, (_, response) => response.write("{"));

  await assert.rejects(new Memory({ url, timeoutMs: 50, retryForMs: 0 }).me(), Unreachable);
  await assert.rejects(new Memory({ url }).me({ signal: AbortSignal.timeout(50) }), { name: "TimeoutError" });
});
