import { el } from "./dom";
import type { Frame, Harness } from "./harness";
import { Keyboard } from "./keyboard";
import type { Box, Point, Size, Surface } from "./protocol";

export const pageSurface: Surface = 0;
export const devToolsSurface: Surface = 1;

/** The live picture of the page or of DevTools, and the mapping between its coordinates and the window's. */
export class Picture {
  readonly canvas: HTMLCanvasElement;
  readonly element: HTMLElement;
  readonly keyboard: Keyboard;
  private frame: Frame | undefined;
  private zoom = 1;
  private received = 0;
  private drawn = 0;

  constructor(
    private readonly harness: Harness,
    readonly surface: Surface,
    label: string,
  ) {
    this.canvas = el("canvas", { role: "img", "aria-label": label });
    this.keyboard = new Keyboard(harness, surface);
    this.element = el("div", { class: "picture" }, this.canvas, this.keyboard.element);
    harness.on("frame", (frame) => frame.surface === surface && void this.draw(frame));
    new ResizeObserver(() => this.fit()).observe(this.element);
  }

  get room(): Size {
    return { width: this.element.clientWidth, height: this.element.clientHeight };
  }

  setZoom(zoom: number): void {
    this.zoom = zoom;
  }

  /** Drops the picture, so that one workspace's page never shows under another's name. */
  clear(): void {
    this.frame = undefined;
    this.drawn = this.received;
    this.canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(null);
  }

  /** Points of the window per CSS pixel of the page. */
  get scale(): number {
    return this.frame ? (this.canvas.clientWidth / this.frame.width) * this.frame.pageScale : 1;
  }

  toPage(event: MouseEvent): Point {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: (event.clientX - left) / this.scale, y: (event.clientY - top) / this.scale };
  }

  toWindow({ x, y, width, height }: Box): DOMRect {
    const { left, top } = this.canvas.getBoundingClientRect();
    const scale = this.scale;
    return new DOMRect(left + x * scale, top + y * scale, width * scale, height * scale);
  }

  /** Puts an absolutely placed child of element over a part of the page. */
  place(overlay: HTMLElement, box: Box): void {
    const { left, top } = this.element.getBoundingClientRect();
    const { x, y, width, height } = this.toWindow(box);
    Object.assign(overlay.style, {
      left: `${x - left}px`,
      top: `${y - top}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
  }

  private async draw(frame: Frame): Promise<void> {
    const number = ++this.received;
    // The bytes come from the browser machine, and may be anything.
    const bitmap = await createImageBitmap(frame.jpeg).catch(() => undefined);
    this.harness.send({ drawn: true });
    if (!bitmap || number <= this.drawn) return bitmap?.close();
    this.drawn = number;
    const resized = frame.width !== this.frame?.width || frame.height !== this.frame.height;
    this.frame = frame;
    if (this.canvas.width !== bitmap.width || this.canvas.height !== bitmap.height) {
      this.canvas.width = bitmap.width;
      this.canvas.height = bitmap.height;
    }
    this.canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
    if (resized) this.fit();
  }

  /** A viewport that is pinned, or that follows another pane, is shrunk to fit and never stretched. */
  private fit(): void {
    if (!this.frame) return;
    const { width, height } = this.frame;
    const scale = Math.min(this.zoom, this.room.width / width, this.room.height / height);
    Object.assign(this.canvas.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  }
}
