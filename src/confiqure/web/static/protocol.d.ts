// The shapes of docs/chat-api.md, for checking the page's modules. Browsers never load this file.

interface Choice {
  value: any;
  label: string;
}

interface Field {
  path: string;
  title: string;
  description: string;
  kind: "bool" | "int" | "number" | "decimal" | "text" | "choice" | "list" | "dict" | "object" | "any";
  format: string;
  nullable: boolean;
  required: boolean;
  secret: unknown;
  consent: unknown;
  searchable: boolean;
  choices?: Choice[];
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  item?: Field;
}

interface Row extends Field {
  depth: number;
  value: any;
  text: string;
  state: "set" | "default" | "unset" | "missing" | "pending";
  locked: string | null;
  seen: string;
  removable: boolean;
}

interface OpenRecord {
  key: string | null;
  label: string;
  status: "new" | "draft" | "live" | "repair";
  revision: number;
  pending: boolean;
  problems: string[];
  canDelete: boolean;
  progress: { done: number; total: number };
  fields: Row[];
}

interface View {
  end: string;
  title: string;
  description: string;
  multi: boolean;
  readOnly: boolean;
  canDelete: boolean;
  endpoints: { end: string; title: string }[];
  tools: { name: string; title: string; description: string; locked: string | null }[];
  record: OpenRecord | null;
}

interface Listed {
  key: string;
  label: string;
  summary: string;
  draft: boolean;
}

interface Change {
  path: string;
  title: string;
  old: unknown;
  new: unknown;
  oldText: string;
  newText: string;
}

interface Revision {
  number: number;
  at: string;
  user: string;
  route: string;
  changes: Change[];
}

interface Rejection {
  path: string;
  title?: string;
  reason: string;
}

interface Conversation {
  id: string;
  title: string;
  resumed: boolean;
  user: string;
  locale: string | null;
  lastEventId: number;
  browserTools: string[];
  phrases: Record<string, string>;
}

interface CardParts {
  question: { field?: Field; value?: any };
  suggestion: { changes: Change[] };
  consent: { title: string };
  secret: { secretKind: string };
  permission: { tool: string; description: string; arguments: Record<string, unknown>; secrets: string[] };
  delete: { records: { key: string; label: string }[] };
  link: { url: string };
  browser_tool: { tool: string; input: unknown; sessionId: number; idempotent: boolean; timeoutMs: number };
}

type Card<K extends keyof CardParts = keyof CardParts> = {
  [P in K]: { id: string; kind: P; text: string; path: string | null; options: Choice[] } & CardParts[P];
}[K];

interface EventParts {
  user: { id: string; text: string; masked: boolean };
  message: { text: string; markdown: boolean };
  delta: { text: string };
  receipt: {
    key: string;
    revision: number;
    status: "saved" | "draft" | "pending";
    undo: boolean;
    changes: Change[];
  };
  rejected: { rejections: Rejection[] };
  summary: { title: string; rows: { path: string; title: string; text: string }[] };
  card: { card: Card };
  card_closed: { id: string; answered: boolean };
  tool: {
    call: string;
    name: string;
    title: string;
    status: "running" | "done" | "failed" | "denied" | "unknown";
    text: string;
  };
  turn: { id: string };
  complete: { confiqureKeys: string[] };
  closed: { reason: string };
}

type ChatEvent<K extends keyof EventParts = keyof EventParts> = {
  [P in K]: { type: P; cause: string } & EventParts[P];
}[K];

/** The element that "button" or "button.primary" makes. */
type ElementOf<S> = S extends keyof HTMLElementTagNameMap
  ? HTMLElementTagNameMap[S]
  : S extends `${infer Tag}.${string}`
    ? ElementOf<Tag>
    : never;

/** What an element may hold. Strings become text nodes; what is false or empty is left out. */
type Child = Node | string | false | null | undefined | 0 | Child[];

/** An input for one field. `read` gives undefined while it is empty. */
interface Control {
  node: HTMLElement;
  read(): any;
}
