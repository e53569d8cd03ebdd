import { el } from "./dom";

const defaultWidth = 640;
const minWidth = 380;
const maxWidth = 1400;
const terminalWidth = 240;
/** A drag stops at the minimum first, so that the narrowest split is easy to hit. */
const closingSlack = 24;
const keyStep = 20;

/** The terminal beside the browser, and the divider between them. */
export class Split {
  private readonly divider = el("div", {
    class: "divider",
    role: "separator",
    tabindex: "0",
    "aria-label": "Browser width",
    "aria-orientation": "vertical",
    "aria-valuemin": `${minWidth}`,
  });
  readonly element: HTMLElement;
  private wanted = defaultWidth;

  constructor(
    terminal: HTMLElement,
    private readonly browser: HTMLElement,
    close: () => void,
  ) {
    this.element = el("div", { class: "split closed" }, terminal, this.divider, browser);
    new ResizeObserver(() => this.layOut()).observe(this.element);
    this.divider.addEventListener("pointerdown", (event) => this.drag(event, close));
    this.divider.addEventListener("dblclick", () => this.resize(defaultWidth));
    this.divider.addEventListener("keydown", ({ key }) => {
      const width = browser.offsetWidth;
      const next = { ArrowLeft: width + keyStep, ArrowRight: width - keyStep, Home: minWidth, End: maxWidth }[key];
      if (next !== undefined) this.resize(next);
      if (key === "Enter") close();
    });
  }

  /** A closed browser keeps its size, so the harness knows the viewport before a tool call reveals it. */
  setOpen(open: boolean): void {
    this.element.classList.toggle("closed", !open);
  }

  private drag(start: PointerEvent, close: () => void): void {
    start.preventDefault();
    const [before, width] = [this.wanted, this.browser.offsetWidth];
    const dragging = new AbortController();
    const { signal } = dragging;
    const move = (event: PointerEvent) => {
      const next = width + start.clientX - event.clientX;
      if (next >= minWidth - closingSlack) return this.resize(next);
      dragging.abort();
      this.resize(before);
      close();
    };
    this.divider.setPointerCapture(start.pointerId);
    this.divider.addEventListener("pointermove", move, { signal });
    this.divider.addEventListener("lostpointercapture", () => dragging.abort(), { signal });
  }

  private resize(width: number): void {
    this.wanted = Math.round(Math.min(Math.max(width, minWidth), maxWidth));
    this.layOut();
  }

  private layOut(): void {
    const room = Math.min(maxWidth, this.element.clientWidth - terminalWidth);
    const width = Math.max(minWidth, Math.min(this.wanted, room));
    this.browser.style.width = `${width}px`;
    this.divider.ariaValueNow = `${width}`;
    this.divider.ariaValueMax = `${room}`;
  }
}
