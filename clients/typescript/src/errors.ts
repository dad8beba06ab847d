// What a call can throw.

import type { Job } from "./generated/types.js";

/** The base of every error here. */
export class MemoryProjectError extends Error {
  override name = this.constructor.name;
}

/** No whole answer came. A write may have been done all the same. */
export class Unreachable extends MemoryProjectError {}

/** The time to wait ran out. The server's work goes on. */
export class StillWaiting extends MemoryProjectError {}

/** The job that was waited for failed, or was cancelled. */
export class JobFailed extends MemoryProjectError {
  constructor(readonly job: Job) {
    super(`The job ${job.name} (${job.id}) ended as ${job.status}. ${job.error ?? ""}`.trim());
  }
}

export interface Fault {
  code: string;
  detail: string;
  /** The field at fault, such as `2.importance`. */
  attr: string | null;
}

/** A refusal. `errors` has every fault; `code`, `detail` and `attr` are those of the first. */
export class ApiError extends MemoryProjectError implements Fault {
  readonly code: string;
  readonly detail: string;
  readonly attr: string | null;

  constructor(
    readonly status: number,
    readonly errors: readonly [Fault, ...Fault[]],
    readonly retryAfterMs?: number,
  ) {
    const faults = errors.map(({ attr, detail }) => (attr ? `${attr}: ${detail}` : detail));
    super(`${faults.join(" ")} (${status} ${errors[0].code})`);
    ({ code: this.code, detail: this.detail, attr: this.attr } = errors[0]);
  }
}

/** 400: the request makes no sense. */
export class Invalid extends ApiError {}
/** 401: the key is unknown, expired or revoked. */
export class Unauthenticated extends ApiError {}
/** 403: the key's role is too low, or the space is not among its spaces. */
export class Forbidden extends ApiError {}
/** 404: there is no such thing, or the key may not see it. */
export class NotFound extends ApiError {}
/** 409: the request clashes with what is stored. */
export class Conflict extends ApiError {}
/** 410: what was asked for is erased or has expired. */
export class Gone extends ApiError {}
/** 412: `ifMatch` or `ifNoneMatch` did not hold. */
export class PreconditionFailed extends ApiError {}
/** 413: over one of the server's limits. */
export class TooLarge extends ApiError {}
/** 429: the key has made too many requests. */
export class RateLimited extends ApiError {}
/** 5xx: a fault of the server, or of a proxy before it. */
export class ServerError extends ApiError {}
/** 502, 503 or 504: the server is busy or down for now. */
export class Unavailable extends ServerError {}

const BY_STATUS: Record<number, typeof ApiError> = {
  400: Invalid,
  401: Unauthenticated,
  403: Forbidden,
  404: NotFound,
  409: Conflict,
  410: Gone,
  412: PreconditionFailed,
  413: TooLarge,
  429: RateLimited,
  502: Unavailable,
  503: Unavailable,
  504: Unavailable,
};

export function refusal(response: Response, text: string): ApiError {
  const { status, headers } = response;
  const Kind = BY_STATUS[status] ?? (status >= 500 ? ServerError : ApiError);
  const [first = foreign(response), ...others] = faultsIn(text);
  return new Kind(status, [first, ...others], milliseconds(headers.get("Retry-After")));
}

/** For an answer that is not in the API's form, such as a proxy's page. */
export function foreign(response: Response): Fault {
  const location = response.headers.get("Location");
  if (response.type === "opaqueredirect" || (location && !response.ok)) {
    const detail = `Redirects are not followed. This one leads to ${location ?? "another address"}.`;
    return { code: "redirect", detail, attr: null };
  }
  const detail = "The answer is not memoryproject's. Check the URL, and any proxy.";
  return { code: "unexpected_answer", detail, attr: null };
}

function faultsIn(text: string): Fault[] {
  try {
    const faults: Partial<Fault>[] = JSON.parse(text).errors;
    return faults.flatMap(({ code, detail, attr = null }) =>
      code && detail ? [{ code, detail, attr }] : [],
    );
  } catch {
    return [];
  }
}

/** `Retry-After` is a number of seconds, or a date. */
function milliseconds(retryAfter: string | null): number | undefined {
  if (!retryAfter) return undefined;
  const wait = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isFinite(wait) ? Math.max(wait, 0) : undefined;
}
