// Generated from the OpenAPI document by `python -m clients.python.generator`. Do not edit.
import * as calls from "../../calls.js";
import { Resource } from "../../connection.js";
import { Pages } from "../../paging.js";
import type * as types from "../types.js";

export class Keys extends Resource {
  /**
   * List the keys of the agents that the caller's agent made, revoked ones too.
   *
   * `GET /api/v1/keys`, with the role admin.
   */
  list(options?: {
    /** Only the keys of this agent. */
    agent?: string | undefined;
    /** Only the keys that the key with this id made. */
    made_by?: string | undefined;
    /** The most to give in all. By default, every one. */
    limit?: number | undefined;
  } & calls.Options): Pages<types.Key> {
    const call = {
      method: "GET",
      route: "/api/v1/keys",
      options,
    } satisfies calls.Call;
    return new Pages(this.connection, call);
  }

  /**
   * Make a key that gives no more than the caller has.
   *
   * `POST /api/v1/keys`, with the role admin.
   */
  create(options: types.NewKey & calls.Options): Promise<types.IssuedKey> {
    const call = {
      method: "POST",
      route: "/api/v1/keys",
      query: [],
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * Revoke a key. It stops working at once.
   *
   * `DELETE /api/v1/keys/{id}`, with the role admin.
   */
  delete(id: string, options?: {
    /** Also revoke the keys that it made, and theirs. Use it if the key leaked. */
    cascade?: boolean | undefined;
  } & calls.Options): Promise<void> {
    const call = {
      method: "DELETE",
      route: "/api/v1/keys/{id}",
      path: { id: id },
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }
}
