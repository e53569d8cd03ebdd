// Elements that only a script's listener makes clickable. No script can see listeners, but DevTools can.

import { isControl, roleOf } from "./roles";
import { exceeds, isLarge } from "./tree";

const plausible = /^(div|span|li|dt|tr|td|th|h[2-6]|img|svg|i|b|strong|a)$|-/;

const mostUntold = 2000;

const clickable = new WeakSet<Element>();
/** What has been given out as plain text changes only with a snapshot, or it would pass for an action's effect. */
const told = new WeakSet<Element>();
let deferred: Element[] = [];
const untold = new Set<Element>();
let wholeIsNew = false;
let readingWhole = false;

/** Is called for each shown element that has no other sign of taking a click. */
export function isListenedTo(element: Element): boolean {
  if (!plausible.test(element.localName)) return false;
  wholeIsNew ||= readingWhole;
  if (readingWhole) told.add(element);
  else if (!told.has(element) && untold.size < mostUntold) untold.add(element);
  return clickable.has(element);
}

/** Runs a walk whose lines the agent gets whole. */
export function readWhole<T>(walk: () => T): T {
  for (const element of deferred) clickable.add(element);
  deferred = [];
  readingWhole = true;
  try {
    return walk();
  } finally {
    readingWhole = false;
  }
}

/** Whether the harness should look for listeners. On a large page, only a snapshot is worth that. */
export function suspectsListeners(): boolean {
  return wholeIsNew || (untold.size > 0 && !isLarge());
}

export function dismissSuspicion(): void {
  for (const element of untold) told.add(element);
  untold.clear();
  wholeIsNew = false;
}

/** A listener on a larger element is there for the ones inside it. */
function isOneThing(element: Element): boolean {
  if (!plausible.test(element.localName) || isControl(element)) return false;
  if (/^(row|listitem)$/.test(roleOf(element))) return !exceeds(element, 30);
  if (exceeds(element, 8) || [...element.querySelectorAll("*")].some(isControl)) return false;
  const text = element instanceof HTMLElement ? element.innerText.trim() : "";
  return text.length < 120 && !text.includes("\n");
}

/** Returns whether the last walk would now give other lines. */
export function adoptListened(nodes: Node[]): boolean {
  const found = nodes.filter((node) => node instanceof Element).filter(isOneThing);
  const { now = [], later = [] } = Object.groupBy(found, (element) =>
    wholeIsNew || untold.has(element) ? "now" : "later",
  );
  for (const element of now) clickable.add(element);
  deferred.push(...later);
  return now.some((element) => getComputedStyle(element).cursor !== "pointer");
}
