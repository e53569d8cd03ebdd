import { FitAddon } from "@xterm/addon-fit";
import { type ITheme, Terminal as Xterm } from "@xterm/xterm";
import { el, whenChanged } from "./dom";
import { type Harness, openSocket } from "./harness";
import type { TerminalSize } from "./protocol";

const light: ITheme = {
  background: "#ffffff",
  foreground: "#1d1d1f",
  cursor: "#1d1d1f",
  selectionBackground: "#b3d7ff",
  green: "#1a7f37",
  blue: "#0a5cc2",
  brightBlue: "#0a66d6",
};
const dark: ITheme = {
  background: "#1c1c1e",
  foreground: "#e6e6e8",
  cursor: "#e6e6e8",
  selectionBackground: "#3f638b",
  green: "#4cc764",
  blue: "#5aa9ff",
  brightBlue: "#7dbcff",
};

/** The selected workspace's terminal. The harness keeps its shell and its scrollback. */
export class Terminal {
  private readonly screen = el("div");
  readonly element = el("section", { class: "terminal-area", "aria-label": "Terminal" }, this.screen);
  private readonly xterm = new Xterm({
    fontFamily: 'ui-monospace, "SF Mono", Menlo, "DejaVu Sans Mono", monospace',
    fontSize: 12,
    lineHeight: 1.2,
    minimumContrastRatio: 4.5,
    screenReaderMode: true,
    scrollback: 5000,
  });
  private socket: WebSocket | undefined;
  private workspace = "";
  private replaying = false;

  constructor(harness: Harness) {
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    const applyTheme = () => Object.assign(this.xterm.options, { theme: scheme.matches ? dark : light });
    applyTheme();
    scheme.addEventListener("change", applyTheme);

    const fit = new FitAddon();
    this.xterm.loadAddon(fit);
    // xterm.js measures its font, so it opens once the page has been put together.
    queueMicrotask(() => this.xterm.open(this.screen));
    new ResizeObserver(() => fit.fit()).observe(this.screen);
    this.xterm.onResize(() => this.sendSize());
    this.xterm.onData((text) => this.type(new TextEncoder().encode(text)));
    this.xterm.onBinary((bytes) => this.type(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));

    const select = whenChanged((workspace: string) => this.attach(workspace));
    harness.on("state", (state) => select(state.selected));
    harness.on("connected", () => select(""));
  }

  focus(): void {
    this.xterm.focus();
  }

  private attach(workspace: string): void {
    this.workspace = workspace;
    if (this.socket) Object.assign(this.socket, { onmessage: null, onclose: null }).close();
    this.socket = undefined;
    if (!workspace) return;
    const socket = openSocket("terminal", { workspace });
    this.socket = socket;
    socket.onopen = () => this.sendSize();
    socket.onmessage = ({ data: scrollback }: MessageEvent<ArrayBuffer>) => {
      // Old output holds queries that were answered when it was new.
      this.replaying = true;
      this.xterm.reset();
      this.xterm.write(new Uint8Array(scrollback), () => {
        this.replaying = false;
      });
      socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => this.xterm.write(new Uint8Array(data));
    };
    socket.onclose = () => this.xterm.write("\r\n\x1b[2m[The terminal has ended. Press a key for a new one.]\x1b[0m");
  }

  private type(bytes: Uint8Array<ArrayBuffer>): void {
    if (this.socket?.readyState === WebSocket.CLOSED) this.attach(this.workspace);
    else if (!this.replaying) this.send(bytes);
  }

  private sendSize(): void {
    this.send(JSON.stringify({ cols: this.xterm.cols, rows: this.xterm.rows } satisfies TerminalSize));
  }

  private send(message: string | Uint8Array<ArrayBuffer>): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(message);
  }
}
