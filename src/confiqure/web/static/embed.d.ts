// Types of the global `confiqure` and the `<confiqure-chat>` element, both defined by embed.js.

declare namespace confiqure {
  interface ToolContext {
    /** Shows a line of progress in the chat. */
    progress(message: string): void;
    /** Aborted when the call times out or is cancelled. */
    signal: AbortSignal;
  }

  /** Its result must be JSON. What it throws ends the call as failed. */
  type ToolHandler = (input: any, context: ToolContext) => unknown;

  interface Options {
    /** The element that takes the chat, or a selector for it. */
    target: string | Element;
    /** An embed token, or a function that gets one. A function is called again when the token expires. */
    token?: string | (() => string | Promise<string>);
    /** Your route that answers GET with `{"token"}`. It is fetched again when the token expires. */
    tokenUrl?: string;
    /** Added to the query of `tokenUrl`. */
    endUserHandle?: string;
    /** Added to the query of `tokenUrl`. */
    configEnd?: string;
    /** Where Confiqure is mounted. By default, the folder that embed.js came from. */
    baseUrl?: string;
    theme?: "light" | "dark" | "auto";
    /** Your brand colour, in any CSS spelling. */
    accent?: string;
    /** The frame's name for screen readers. */
    title?: string;
    /** Grow with the conversation, up to 90% of the window, instead of filling the target. */
    autoResize?: boolean;
    /** Handlers of the endpoint's browser tools, by name. */
    tools?: Record<string, ToolHandler>;
    /** Ends a handler sooner than its tool's own `timeout`. */
    toolTimeoutMs?: number;
  }

  interface HandOff {
    /** What the user came to do, in words. */
    intent?: string;
    /** Keys of the records that it is about: 8 at most. */
    referentKeys?: string[];
    /** Values to write, all or nothing, with the user's rights: JSON of 10 MB at most. */
    data?: unknown;
  }

  interface Submission {
    ok: boolean;
    confiqureKey?: string | null;
    itemCount?: number;
    rejections?: { fieldId: string; reason: string }[];
  }

  interface Events {
    ready: { conversationId: string; resumed: boolean };
    complete: { confiqureKeys: string[] };
    error: { code: string; message: string };
    closed: { reason: string };
  }

  interface Chat {
    on<Name extends keyof Events>(name: Name, listener: (detail: Events[Name]) => void): Chat;
    /** The outcome of the hand-off, or null without one. It rejects if the hand-off could not be delivered. */
    submission: Promise<Submission | null>;
    /** Removes the chat. A tool handler that is running still gets its result stored. */
    destroy(): void;
  }

  /** Sends each of `Events` as a bubbling `CustomEvent` named `confiqure:NAME`. */
  interface ChatElement extends HTMLElement {
    tools?: Record<string, ToolHandler>;
    chat?: Chat;
  }

  function init(options: Options): Chat;
  function open(options: Options & HandOff): Chat;
}

interface HTMLElementTagNameMap {
  "confiqure-chat": confiqure.ChatElement;
}
