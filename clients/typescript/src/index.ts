export type { Options, Upload, WriteOptions } from "./calls.js";
export { Memory, type WaitOptions } from "./client.js";
export {
  ApiError,
  Conflict,
  type Fault,
  Forbidden,
  Gone,
  Invalid,
  JobFailed,
  MemoryProjectError,
  NotFound,
  PreconditionFailed,
  RateLimited,
  ServerError,
  StillWaiting,
  TooLarge,
  Unauthenticated,
  Unavailable,
  Unreachable,
} from "./errors.js";
export type * as types from "./generated/types.js";
export type { Pages } from "./paging.js";
export type { MemoryOptions, Timeouts } from "./settings.js";
