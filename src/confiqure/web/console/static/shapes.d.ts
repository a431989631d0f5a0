// What the console's routes answer, for checking its modules. Browsers never load this file.

declare namespace Api {
  /** Draws one page, from the query in the address's fragment. */
  type View = (query: URLSearchParams, workspace: Workspace) => Promise<Screen>;

  interface Screen {
    title: string;
    tools?: Child;
    body: Child;
    /** Called once the page is on screen, and when it is left. */
    open?(): void;
    close?(): void;
  }

  interface Page<T> {
    items: T[];
    next: string | null;
  }

  interface Workspace {
    key: string;
    version: number;
    hook: boolean;
    endpoints: Summary[];
    browser_tools: string[];
  }

  interface Summary {
    name: string;
    title: string;
    description: string;
    end: string;
    type: "single" | "multi";
    scope: "limited" | "unlimited";
    data_scope: "org" | "user";
    roles: string[];
    protect: boolean;
  }

  interface Gate {
    requires: string;
    message: string;
    required: boolean;
  }

  interface Part {
    description: string;
    marks: string[];
    gates: Gate[];
  }

  interface Endpoint extends Summary {
    records: { live: number; draft: number; deleted: number };
    fields: (Part & { path: string; type: string; choices: string[]; default: string })[];
    tools: (Part & { name: string; writes: string | null; roles: string[] })[];
    graph: { nodes: GraphNode[]; edges: Edge[] };
  }

  interface GraphNode {
    id: string;
    kind: "field" | "consent" | "secret" | "system" | "section" | "tool";
    requires: string[];
  }

  interface Edge {
    from: string;
    to: string;
    kind: "opens" | "fills" | "holds";
  }

  type Outcome = "finished" | "saved" | "dropped" | "open" | "unused";
  type Usage = Record<"model_calls" | "input_tokens" | "output_tokens", number>;
  type Counts = Record<Outcome, number> & Usage;

  interface Figures {
    totals: Counts;
    days: (Counts & { start: number })[];
    left: { asking: string; saved: number; dropped: number }[];
    left_elsewhere: number;
  }

  interface Series {
    name: keyof Counts;
    label: string;
  }

  interface Owned {
    end: string;
    org: string;
    user: string;
    created: number;
    updated: number;
  }

  interface Stored extends Owned {
    key: string;
    state: "live" | "draft" | "deleted";
    label: string;
    revision: number;
  }

  interface Opened extends Stored {
    fields: { path: string; text: string; given: boolean }[];
    total: number;
    problems: { path: string; reason: string }[];
  }

  interface Revision {
    number: number;
    user: string;
    route: string;
    state: string;
    at: number;
    changes: { path: string; old: string; new: string }[];
  }

  interface Conversation extends Owned, Usage {
    id: string;
    outcome: Outcome;
    asking: string;
  }

  interface Transcript extends Page<ChatEvent & { at: number }> {
    about: Conversation;
  }

  type Decision = { at: number } & Record<
    "user" | "org" | "consent" | "decision" | "hash" | "text" | "end" | "record" | "conversation",
    string
  >;

  interface Undelivered {
    status: "queued" | "failed";
    error: string;
    attempts: number;
    due: number;
    event: { id: string; type: string; end: string; user: string; org: string | null; at: string };
  }
}
