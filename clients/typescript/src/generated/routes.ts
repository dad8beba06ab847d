// Generated from the OpenAPI document by `python -m clients.python.generator`. Do not edit.
import * as calls from "../calls.js";
import { Resource } from "../connection.js";
import type * as types from "./types.js";
import { Attempts } from "./resources/attempts.js";
import { CausalEdges } from "./resources/causal_edges.js";
import { Communities } from "./resources/communities.js";
import { Documents } from "./resources/documents.js";
import { Entities } from "./resources/entities.js";
import { Episodes } from "./resources/episodes.js";
import { Extraction } from "./resources/extraction.js";
import { Jobs } from "./resources/jobs.js";
import { Keys } from "./resources/keys.js";
import { Memories } from "./resources/memories.js";
import { Observations } from "./resources/observations.js";
import { Operations } from "./resources/operations.js";
import { Patterns } from "./resources/patterns.js";
import { Recalls } from "./resources/recalls.js";
import { RelationTypes } from "./resources/relation_types.js";
import { Relations } from "./resources/relations.js";
import { Reviews } from "./resources/reviews.js";
import { Sessions } from "./resources/sessions.js";
import { SkillLinks } from "./resources/skill_links.js";
import { Skills } from "./resources/skills.js";
import { Spaces } from "./resources/spaces.js";
import { Transitions } from "./resources/transitions.js";

export class Routes extends Resource {
  get attempts(): Attempts {
    return new Attempts(this.connection);
  }

  get causalEdges(): CausalEdges {
    return new CausalEdges(this.connection);
  }

  get communities(): Communities {
    return new Communities(this.connection);
  }

  get documents(): Documents {
    return new Documents(this.connection);
  }

  get entities(): Entities {
    return new Entities(this.connection);
  }

  get episodes(): Episodes {
    return new Episodes(this.connection);
  }

  get extraction(): Extraction {
    return new Extraction(this.connection);
  }

  get jobs(): Jobs {
    return new Jobs(this.connection);
  }

  get keys(): Keys {
    return new Keys(this.connection);
  }

  get memories(): Memories {
    return new Memories(this.connection);
  }

  get observations(): Observations {
    return new Observations(this.connection);
  }

  get operations(): Operations {
    return new Operations(this.connection);
  }

  get patterns(): Patterns {
    return new Patterns(this.connection);
  }

  get recalls(): Recalls {
    return new Recalls(this.connection);
  }

  get relationTypes(): RelationTypes {
    return new RelationTypes(this.connection);
  }

  get relations(): Relations {
    return new Relations(this.connection);
  }

  get reviews(): Reviews {
    return new Reviews(this.connection);
  }

  get sessions(): Sessions {
    return new Sessions(this.connection);
  }

  get skillLinks(): SkillLinks {
    return new SkillLinks(this.connection);
  }

  get skills(): Skills {
    return new Skills(this.connection);
  }

  get spaces(): Spaces {
    return new Spaces(this.connection);
  }

  get transitions(): Transitions {
    return new Transitions(this.connection);
  }

  /**
   * The operations that the key may see in all its spaces, oldest first, with no text.
   *
   * `GET /api/v1/changes`, with the role read.
   */
  changes(options?: {
    /** A `cursor`. Without it, from the oldest. */
    after?: string | undefined;
    /** By default `100`. */
    limit?: number | undefined;
  } & calls.Options): Promise<types.Feed> {
    const call = {
      method: "GET",
      route: "/api/v1/changes",
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * Describe the key and its agent.
   *
   * `GET /api/v1/me`, with the role read.
   */
  me(options?: calls.Options): Promise<types.Me> {
    const call = {
      method: "GET",
      route: "/api/v1/me",
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * Ask local memory and outside sources at once. A source's failure is reported in `sources`.
   *
   * `POST /api/v1/spaces/{space}/ask`, with the role read.
   */
  ask(question: string, options?: Omit<types.Ask, "question"> & calls.Options): Promise<types.AskAnswer>;
  /**
   * Ask local memory and outside sources at once. A source's failure is reported in `sources`.
   *
   * `POST /api/v1/spaces/{space}/ask`, with the role read.
   */
  ask(options: types.Ask & calls.Options): Promise<types.AskAnswer>;
  ask(...given: unknown[]): Promise<types.AskAnswer> {
    const options = calls.named(["question"], given);
    const call = {
      method: "POST",
      route: "/api/v1/spaces/{space}/ask",
      query: [],
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * Erase a thing, what rests on it alone, and every trace. Answers with counts by kind.
   *
   * `POST /api/v1/spaces/{space}/erase`, with the role admin.
   */
  erase(kind: "attempt" | "causal_edge" | "community" | "document" | "entity" | "episode" | "memory" | "observation" | "pattern" | "relation" | "relation_type" | "session" | "skill" | "skill_link" | "transition", id: string, options?: Omit<types.Erase, "kind" | "id"> & calls.WriteOptions): Promise<types.CountsOrErasure>;
  /**
   * Erase a thing, what rests on it alone, and every trace. Answers with counts by kind.
   *
   * `POST /api/v1/spaces/{space}/erase`, with the role admin.
   */
  erase(options: types.Erase & calls.WriteOptions): Promise<types.CountsOrErasure>;
  erase(...given: unknown[]): Promise<types.CountsOrErasure> {
    const options = calls.named(["kind", "id"], given);
    const call = {
      method: "POST",
      route: "/api/v1/spaces/{space}/erase",
      writes: true,
      query: [],
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * The whole space as it is at one moment, or only its graph in a `format` for graphs.
   *
   * `GET /api/v1/spaces/{space}/export`, with the role read.
   */
  export(options?: {
    /** As in the list of entities. */
    agent?: string | undefined;
    /** False by default. */
    archived?: string | undefined;
    /** The entities and observations that existed then. */
    as_of?: string | undefined;
    /** Compress it with brotli. */
    compress?: "br" | undefined;
    /** As in the list of entities. */
    created_after?: string | undefined;
    /** As in the list of entities. */
    created_before?: string | undefined;
    /** If absent, `archive`: the whole space. With filters, `json`. */
    format?: "archive" | "json" | "jsonl" | "csv" | "graphml" | "gexf" | "dot" | "markdown" | "mermaid" | undefined;
    /** As in the list of entities. */
    include_archived?: string | undefined;
    /** As in the list of entities. */
    max_importance?: string | undefined;
    /**
     * An object that the metadata contains. A value may be a comparison: $gt, $gte, $lt, $lte, $eq, $ne,
     * $in, $nin.
     */
    metadata?: Record<string, any> | undefined;
    /** As in the list of entities. */
    min_importance?: string | undefined;
    /** Its name or an alias. This finds an archived entity too. */
    name?: string | undefined;
    /** As in the list of entities. */
    origin?: string | undefined;
    /** As in the list of entities. */
    parent?: string | undefined;
    /** Whether it has no parent. */
    root?: string | undefined;
    /** Any of these tags, separated by commas. */
    tags?: ReadonlyArray<string> | string | undefined;
    /** All of these tags. */
    tags_all?: ReadonlyArray<string> | string | undefined;
    /** As in the list of entities. */
    type?: string | undefined;
  } & calls.Options): Promise<Response> {
    const call = {
      method: "GET",
      route: "/api/v1/spaces/{space}/export",
      options,
    } satisfies calls.Call;
    return this.connection.download(call);
  }

  /**
   * List what tells of a topic, or forget `items` as one operation, which needs the role write.
   *
   * `POST /api/v1/spaces/{space}/forget`, with the role read.
   */
  forget(options?: types.Forget & calls.WriteOptions): Promise<types.Forgetting> {
    const call = {
      method: "POST",
      route: "/api/v1/spaces/{space}/forget",
      writes: true,
      query: [],
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * Import a history, a graph file or an archive, as one operation that can be undone.
   *
   * `POST /api/v1/spaces/{space}/import`, with the role write.
   */
  importFile(body: calls.Upload, options?: {
    /** Say what would happen, and change nothing. For a new space, this never becomes a job. */
    dry_run?: boolean | undefined;
    /** Such as windows-1250. Detected if absent. */
    encoding?: string | undefined;
    /** Detected if absent. */
    format?: "json" | "jsonl" | "csv" | "graphml" | "gexf" | "archive" | "chatgpt" | "claude" | "claude_code" | "codex" | "mem0" | "messages" | "markdown" | undefined;
    /** What happens to things that the space already has. By default `"add"`. */
    strategy?: "add" | "skip" | "replace" | "merge" | "fail" | undefined;
    /** Of a mem0 export: the `user_id` whose memories are taken. */
    user?: string | undefined;
  } & calls.WriteOptions): Promise<types.ImportResult> {
    const call = {
      method: "POST",
      route: "/api/v1/spaces/{space}/import",
      writes: true,
      body: { type: "application/octet-stream", content: body },
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * Import a history, a graph file or an archive, as one operation that can be undone.
   *
   * This answers at once with a job. Give it to `wait`.
   *
   * `POST /api/v1/spaces/{space}/import`, with the role write.
   */
  importFileAsJob(body: calls.Upload, options?: {
    /** Say what would happen, and change nothing. For a new space, this never becomes a job. */
    dry_run?: boolean | undefined;
    /** Such as windows-1250. Detected if absent. */
    encoding?: string | undefined;
    /** Detected if absent. */
    format?: "json" | "jsonl" | "csv" | "graphml" | "gexf" | "archive" | "chatgpt" | "claude" | "claude_code" | "codex" | "mem0" | "messages" | "markdown" | undefined;
    /** What happens to things that the space already has. By default `"add"`. */
    strategy?: "add" | "skip" | "replace" | "merge" | "fail" | undefined;
    /** Of a mem0 export: the `user_id` whose memories are taken. */
    user?: string | undefined;
  } & calls.WriteOptions): Promise<types.Job> {
    const call = {
      method: "POST",
      route: "/api/v1/spaces/{space}/import",
      headers: { "Prefer": "respond-async" },
      writes: true,
      body: { type: "application/octet-stream", content: body },
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * What an agent believes.
   *
   * `POST /api/v1/spaces/{space}/memories`, with the role write.
   */
  remember(text: string, options?: Omit<types.NewMemory, "text"> & {
    /** Update an item whose `external_id` is known, instead of answering 409. */
    upsert?: boolean | undefined;
  } & calls.WriteOptions): Promise<types.WrittenMemory>;
  /**
   * What an agent believes.
   *
   * `POST /api/v1/spaces/{space}/memories`, with the role write.
   */
  remember(options: types.NewMemory & {
    /** Update an item whose `external_id` is known, instead of answering 409. */
    upsert?: boolean | undefined;
  } & calls.WriteOptions): Promise<types.WrittenMemory>;
  remember(...given: unknown[]): Promise<types.WrittenMemory> {
    const options = calls.named(["text"], given);
    const call = {
      method: "POST",
      route: "/api/v1/spaces/{space}/memories",
      writes: true,
      query: ["upsert"],
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * Store a conversation's messages as episodes. Those that the session has are not stored again.
   *
   * `POST /api/v1/spaces/{space}/messages`, with the role write.
   */
  addMessages(session: string, messages: ReadonlyArray<Record<string, any>>, options?: Omit<types.NewMessages, "session" | "messages"> & calls.WriteOptions): Promise<types.StoredMessages>;
  /**
   * Store a conversation's messages as episodes. Those that the session has are not stored again.
   *
   * `POST /api/v1/spaces/{space}/messages`, with the role write.
   */
  addMessages(options: types.NewMessages & calls.WriteOptions): Promise<types.StoredMessages>;
  addMessages(...given: unknown[]): Promise<types.StoredMessages> {
    const options = calls.named(["session", "messages"], given);
    const call = {
      method: "POST",
      route: "/api/v1/spaces/{space}/messages",
      writes: true,
      query: [],
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * Get what an assistant should know whatever it is asked, as text for a prompt.
   *
   * Its `ETag` changes only with that text. Send it as `If-None-Match` to get 304 while it holds.
   *
   * `GET /api/v1/spaces/{space}/profile`, with the role read.
   */
  profile(options?: {
    /** By default `500`. */
    max_tokens?: number | undefined;
    /** Leave out what others said, and what is only about them. */
    speaker?: string | undefined;
  } & calls.Options): Promise<types.Profile> {
    const call = {
      method: "GET",
      route: "/api/v1/spaces/{space}/profile",
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * Get what bears on a query as text for a prompt, within a budget of tokens.
   *
   * `POST /api/v1/spaces/{space}/recall`, with the role read.
   */
  recall(query: string | null, options?: Omit<types.Recall, "query"> & calls.Options): Promise<types.Recalled>;
  /**
   * Get what bears on a query as text for a prompt, within a budget of tokens.
   *
   * `POST /api/v1/spaces/{space}/recall`, with the role read.
   */
  recall(options?: types.Recall & calls.Options): Promise<types.Recalled>;
  recall(...given: unknown[]): Promise<types.Recalled> {
    const options = calls.named(["query"], given);
    const call = {
      method: "POST",
      route: "/api/v1/spaces/{space}/recall",
      query: [],
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * Find things by keyword and meaning, best first.
   *
   * `POST /api/v1/spaces/{space}/search`, with the role read.
   */
  search(query: string, options?: Omit<types.Search, "query"> & calls.Options): Promise<types.Results>;
  /**
   * Find things by keyword and meaning, best first.
   *
   * `POST /api/v1/spaces/{space}/search`, with the role read.
   */
  search(options: types.Search & calls.Options): Promise<types.Results>;
  search(...given: unknown[]): Promise<types.Results> {
    const options = calls.named(["query"], given);
    const call = {
      method: "POST",
      route: "/api/v1/spaces/{space}/search",
      query: [],
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }

  /**
   * What the space has asked of the language model in the last 31 days, newest first.
   *
   * `GET /api/v1/spaces/{space}/token-use`, with the role read.
   */
  tokenUse(options?: calls.Options): Promise<types.TokenUse> {
    const call = {
      method: "GET",
      route: "/api/v1/spaces/{space}/token-use",
      options,
    } satisfies calls.Call;
    return this.connection.send(call);
  }
}
