// Generated from the OpenAPI document by `python -m clients.python.generator`. Do not edit.

export type Me = {
  /** Of the key. */
  id: string;
  agent: string;
  trust: number;
  role: "read" | "write" | "admin";
  spaces: Array<string>;
  read_spaces: Array<string>;
  prefix: string;
  created_at: string;
  expires_at: string | null;
};
