// Generated from the OpenAPI document by `python -m clients.python.generator`. Do not edit.
import type * as types from "../types.js";

export type Feed = {
  results: Array<types.FeedEntry>;
  /** Send it as `after` to go on from here. */
  cursor: string;
};

export type FeedEntry = {
  /** The operation. */
  id: string;
  space: string;
  /** `erase_space` means that all that the space held is gone. */
  name: string;
  /** Null for an operator or a job. */
  agent: string | null;
  time: string;
  /** The things that it touched, at most 1,000. */
  ids: Array<string>;
  /** It touched more. The operation's `/changes` has all. */
  truncated: boolean;
};
