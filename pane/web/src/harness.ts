import type { Hover, PaneCommand, PaneEvent, PaneReply, PaneState, Popup, Surface } from "./protocol";

export interface Frame {
  surface: Surface;
  width: number;
  height: number;
  pageScale: number;
  jpeg: Blob;
}

interface Events {
  connected: boolean;
  state: PaneState;
  icons: Record<string, string>;
  hover: Hover;
  popup: Popup;
  frame: Frame;
  failure: string;
}

const frameHeaderBytes = 16;
const reconnectDelay = 500;

/** The page's own path holds the token, so every address is relative to it. */
export function route(name: string, query: Record<string, string> = {}): URL {
  return new URL(`pane/${name}?${new URLSearchParams(query)}`, location.href);
}

export function openSocket(name: string, query: Record<string, string> = {}): WebSocket {
  const socket = new WebSocket(route(name, query).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  return socket;
}

/** The connection to the harness. It comes back by itself. */
export class Harness {
  state: PaneState | undefined;
  private socket = this.connect();
  private readonly events = new EventTarget();
  private readonly waiting = new Map<number, (reply: PaneReply) => void>();
  private lastID = 0;

  on<Name extends keyof Events>(name: Name, listen: (value: Events[Name]) => void): void {
    this.events.addEventListener(name, (event) => listen((event as CustomEvent<Events[Name]>).detail));
  }

  send(command: PaneCommand): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(command));
  }

  /** A failure is shown to the person, and the reply then has nothing but its error. */
  ask(command: PaneCommand): Promise<PaneReply> {
    const id = ++this.lastID;
    this.send({ ...command, id });
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }

  report(failure: unknown): void {
    this.emit("failure", failure instanceof Error ? failure.message : String(failure));
  }

  async post(url: URL | string, body?: FormData): Promise<void> {
    try {
      const response = await fetch(url, { method: "POST", body: body ?? null });
      if (response.ok) return;
      // The harness refuses in JSON, and the pane's own server in plain text.
      const inJSON = response.headers.get("Content-Type") === "application/json";
      this.report(inJSON ? (await response.json()).error : await response.text());
    } catch (failure) {
      this.report(failure);
    }
  }

  private emit<Name extends keyof Events>(name: Name, detail: Events[Name]): void {
    this.events.dispatchEvent(new CustomEvent(name, { detail }));
  }

  private connect(): WebSocket {
    const socket = openSocket("session");
    socket.onopen = () => this.emit("connected", true);
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) =>
      typeof data === "string" ? this.receive(JSON.parse(data)) : this.receiveFrame(data);
    socket.onclose = () => {
      for (const id of this.waiting.keys()) this.receive({ reply: { id } });
      this.emit("connected", false);
      setTimeout(() => {
        this.socket = this.connect();
      }, reconnectDelay);
    };
    return socket;
  }

  private receive({ state, icons, hover, popup, reply }: PaneEvent): void {
    if (state) {
      this.state = state;
      this.emit("state", state);
    }
    if (icons) this.emit("icons", icons);
    if (hover) this.emit("hover", hover);
    if (popup) this.emit("popup", popup);
    if (reply) {
      if (reply.error) this.report(reply.error);
      this.waiting.get(reply.id)?.(reply);
      this.waiting.delete(reply.id);
    }
  }

  private receiveFrame(message: ArrayBuffer): void {
    const header = new DataView(message);
    this.emit("frame", {
      surface: header.getFloat32(0),
      width: header.getFloat32(4),
      height: header.getFloat32(8),
      pageScale: header.getFloat32(12),
      jpeg: new Blob([new Uint8Array(message, frameHeaderBytes)], { type: "image/jpeg" }),
    });
  }
}
