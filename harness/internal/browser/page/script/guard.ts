// Sees input before the page does: stops what lands on the wrong element, and notes what arrived.

import { describe, isControl, roleOf, takesValue } from "./roles";
import { noteSecret } from "./secrets";
import { noteFiles } from "./storage";
import { closest, elementAt, focused, isVisible } from "./tree";

export interface Verdict {
  /** The pointer moved onto the element. */
  reached?: boolean;
  /** The press reached the element. */
  pressed?: boolean;
  /** So did the click that follows the release. */
  clicked?: boolean;
  dropped?: boolean;
  /** The element is still shown, but no longer where it was pressed. */
  moved?: boolean;
  /** The element that the press would have hit instead. */
  strayedTo?: string;
  /** Another control that a later press of a double click did hit. */
  thenHit?: string;
}

let accepts: ((hit: Element) => boolean) | undefined;
let verdict: Verdict = {};
let hasMoved = () => false;
let interceptor: ((event: Event) => void) | undefined;

const pointerEvents = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];

function onPointer(event: Event): void {
  if (!accepts || !event.isTrusted || !(event instanceof MouseEvent)) return;
  const hit = elementAt(event);
  const onTarget = hit !== undefined && accepts(hit);
  if (!verdict.pressed && verdict.strayedTo === undefined) {
    if (onTarget) verdict.pressed = true;
    else verdict.strayedTo = hit ? describe(hit) : "nothing";
  }
  if (verdict.strayedTo !== undefined) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (onTarget && /click|contextmenu/.test(event.type)) {
    verdict.clicked = true;
  } else if (hit && !onTarget && event.type === "mousedown" && event.detail > 1) {
    const control = closest(hit, isControl);
    if (control && !takesValue(control, roleOf(control))) verdict.thenHit ??= describe(control);
  }
}

function onMove(event: PointerEvent): void {
  const hit = accepts && event.isTrusted && elementAt(event);
  if (hit && accepts?.(hit)) verdict.reached = true;
}

function onDrop(): void {
  verdict.dropped = true;
}

function onEdit(event: Event): void {
  if (!event.isTrusted) return;
  interceptor?.(event);
  if (event.type === "input" || event.type === "change") noteSecret(event);
  if (event.type === "input") noteFiles(event);
}

/** Runs before any script of the page, and again because document.open drops listeners. */
export function listenFirst(): void {
  for (const type of pointerEvents) addEventListener(type, onPointer, true);
  for (const type of ["keydown", "keyup", "input", "change", "copy"]) addEventListener(type, onEdit, true);
  addEventListener("pointermove", onMove, true);
  addEventListener("drop", onDrop, true);
}

export function expect(test: (hit: Element) => boolean, surface?: Element): void {
  const state = () =>
    ["expanded", "selected", "checked", "pressed"].map((name) => surface?.getAttribute(`aria-${name}`)).join();
  const [before, stateBefore, field] = [surface?.getBoundingClientRect(), state(), focused()];
  // Leaving a field shows its error, which shifts the page. A control that acts at the press may shift it too.
  hasMoved = () => {
    const leftField = field && field !== focused() && takesValue(field, roleOf(field));
    if (!surface || !before || !leftField || !isVisible(surface) || state() !== stateBefore) return false;
    const now = surface.getBoundingClientRect();
    const hit = elementAt({ x: now.x + now.width / 2, y: now.y + now.height / 2 });
    return Math.hypot(now.x - before.x, now.y - before.y) > 2 && (!hit || test(hit));
  };
  listenFirst();
  accepts = test;
  verdict = {};
}

export function pointerReached(): boolean {
  return verdict.reached === true;
}

export function takeVerdict(): Verdict {
  const taken = { ...verdict, moved: verdict.pressed && !verdict.clicked && hasMoved() };
  accepts = undefined;
  verdict = {};
  return taken;
}

export function interceptEdits(handle: ((event: Event) => void) | undefined): void {
  interceptor = handle;
}
