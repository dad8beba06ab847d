// Generated from the OpenAPI document by `python -m clients.python.generator`. Do not edit.

export type IssuedKey = {
  id: string;
  agent: string;
  role: "read" | "write" | "admin";
  spaces: Array<string>;
  read_spaces: Array<string>;
  /** How the key starts. */
  prefix: string;
  /** The key that made it. Null if an operator did. */
  made_by: string | null;
  created_at: string;
  expires_at: string | null;
  revoked_at: string | null;
  last_used_at: string | null;
  /** The secret. It is never shown again. */
  key: string;
};

export type Key = {
  id: string;
  agent: string;
  role: "read" | "write" | "admin";
  spaces: Array<string>;
  read_spaces: Array<string>;
  /** How the key starts. */
  prefix: string;
  /** The key that made it. Null if an operator did. */
  made_by: string | null;
  created_at: string;
  expires_at: string | null;
  revoked_at: string | null;
  last_used_at: string | null;
};

export type NewKey = {
  /** A new agent, or one that the caller's agent made. */
  agent: string;
  /** By default `"write"`. */
  role?: "read" | "write" | "admin" | undefined;
  /** Globs of the spaces in which it has its role. With neither list, the caller's. */
  spaces?: ReadonlyArray<string> | undefined;
  /** Globs of further spaces that it may only read. */
  read_spaces?: ReadonlyArray<string> | undefined;
  /** By default, when the caller's does. */
  expires_at?: string | Date | null | undefined;
};
