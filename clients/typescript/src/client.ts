// The client: the generated routes, and what is not a route.

import type { Options } from "./calls.js";
import { Connection, sleep } from "./connection.js";
import { JobFailed, StillWaiting } from "./errors.js";
import { Routes } from "./generated/routes.js";
import type { Job } from "./generated/types.js";
import { type MemoryOptions, settingsOf, type Timeouts } from "./settings.js";

export interface WaitOptions extends Options {
  /** Ten minutes, by default. */
  timeoutMs?: number | undefined;
}

/** One space of a memoryproject server. It holds no connection open, so there is nothing to close. */
export class Memory extends Routes {
  constructor(options: MemoryOptions = {}) {
    super(new Connection(settingsOf(options)));
  }

  get space(): string {
    return this.connection.space;
  }

  /** A client for another space. It is cheap to make one for each user. */
  inSpace(space: string): this {
    return this.on(this.connection.with({ space }, []));
  }

  /** A client that waits or retries for another length of time. */
  withTimeouts({ timeoutMs, retryForMs }: Timeouts): this {
    const changes = { ...(timeoutMs != null && { timeoutMs }), ...(retryForMs != null && { retryForMs }) };
    return this.on(this.connection.with(changes));
  }

  /** A client that adds to `operations` the id of each operation that it makes in this space. */
  track(operations: string[]): this {
    return this.on(this.connection.with({}, [...this.connection.trackers, operations]));
  }

  /** Take back an operation, or those that `track` collected, last first. */
  async undo(operations: string | readonly string[], options?: Options): Promise<void> {
    for (const id of [...new Set([operations].flat())].reverse()) await this.operations.undo(id, options);
  }

  /** The job once it is done. Throws `JobFailed`, or `StillWaiting` when the time is up. */
  wait(job: Pick<Job, "id"> | string, options: WaitOptions = {}): Promise<Job> {
    return poll(options, async (signal) => {
      const seen = await this.jobs.get(typeof job === "string" ? job : job.id, { signal });
      if (seen.status === "failed" || seen.status === "cancelled") throw new JobFailed(seen);
      return seen.status === "done" && seen;
    });
  }

  /** Resolves once nothing in the space waits for embedding, linking or extraction. */
  async waitUntilIndexed(options: WaitOptions = {}): Promise<void> {
    await poll(options, async (signal) => !(await this.spaces.get(this.space, { signal })).pending);
  }

  private on(connection: Connection): this {
    return Object.assign(Object.create(Object.getPrototypeOf(this)), this, { connection });
  }
}

async function poll<Result>(
  { timeoutMs = 600_000, signal }: WaitOptions,
  look: (signal: AbortSignal | undefined) => Promise<Result | false>,
): Promise<Result> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = 50; ; pause = Math.min(pause * 1.5, 2000)) {
    const result = await look(signal);
    if (result !== false) return result;
    const left = deadline - performance.now();
    if (left <= 0) throw new StillWaiting(`The server is still at work after ${timeoutMs} ms.`);
    await sleep(Math.min(pause, left), signal);
  }
}
