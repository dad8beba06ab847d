// Where a client connects, and how long it waits.

export interface Timeouts {
  /** How long one attempt may take: 60 seconds. An upload, and the reading of a download, have no limit. */
  timeoutMs?: number | undefined;
  /** The time within which a call is tried again: 30 seconds. */
  retryForMs?: number | undefined;
}

export interface MemoryOptions extends Timeouts {
  /** The server. By default `MEMORY_URL`, else the local instance. */
  url?: string | undefined;
  /** An agent's key. By default `MEMORY_KEY`. */
  key?: string | undefined;
  /** By default `MEMORY_SPACE`, else `default`. */
  space?: string | undefined;
  /** Your own, for proxies or certificates. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

export type Settings = { readonly [Name in keyof MemoryOptions]-?: NonNullable<MemoryOptions[Name]> };

const LOCAL_URL = "http://127.0.0.1:8765";

export function settingsOf(options: MemoryOptions): Settings {
  // Only a missing value falls back: an empty user id must not lead to a space that others share.
  return {
    url: checkedUrl(options.url ?? variable("MEMORY_URL") ?? LOCAL_URL),
    key: checkedKey(options.key ?? variable("MEMORY_KEY") ?? ""),
    space: options.space ?? variable("MEMORY_SPACE") ?? "default",
    timeoutMs: options.timeoutMs ?? 60_000,
    retryForMs: options.retryForMs ?? 30_000,
    fetch: options.fetch ?? ((url, init) => fetch(url, init)),
  };
}

/** Browsers and some edge runtimes have no `process`. */
function variable(name: string): string | undefined {
  return (globalThis as { process?: { env?: Record<string, string> } }).process?.env?.[name] || undefined;
}

function checkedUrl(given: string): string {
  const url = given
    .trim()
    .replace(/\/+$/, "")
    .replace(/\/api\/v1$/, "");
  if (!/^https?:\/\/[^/@?#]+(\/[^?#]*)?$/i.test(url) || !URL.canParse(url)) {
    // The value is not shown, as it may be a key in the wrong place.
    throw new TypeError(
      `The URL must be like ${LOCAL_URL}: http or https, a host, and no password or query.`,
    );
  }
  return url;
}

function checkedKey(given: string): string {
  const key = given.trim();
  if (!key) throw new TypeError("Give a key, or set MEMORY_KEY. `memoryproject key AGENT` makes one.");
  if (/[^ -~]/.test(key)) throw new TypeError("The key holds characters that no key has. Copy it again.");
  return key;
}
