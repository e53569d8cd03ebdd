// No script can tell that an element has a closed shadow root, but DevTools can.
// This picks the elements worth asking about.

import { isLarge, shadowOf } from "./tree";

const attachable = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$|-/;
/** Up to this many new elements are all asked about; beyond it, only the likely ones. */
const askAllUpTo = 400;
const batch = 1000;

const asked = new WeakMap<Element, boolean>();
/** Custom elements that were asked about before their class arrived. */
const notUpgraded = new WeakSet<Element>();
const sizes = new WeakMap<Element, number>();
let waiting = new Set<Element>();

/** An element is asked about again when it starts to look like a host, as after a late upgrade. */
function looksLikeHost(element: Element): boolean {
  if (element.localName.includes("-")) return true;
  const child = element.firstElementChild;
  if (child) return !child.checkVisibility() && element.getBoundingClientRect().height > 0;
  return !element.firstChild && element.getBoundingClientRect().height > 0;
}

/** A root can be attached at any time, and nothing tells of it. So on a small page, these are asked about again. */
export function doubtHosts(suspect: Element | Document | undefined): void {
  if (!suspect || isLarge()) return;
  scan(suspect, (element) => {
    asked.delete(element);
    consider(element);
  });
}

/** On a small page, so is an element whose size has changed. */
function wasResized(element: Element): boolean {
  if (!(element instanceof HTMLElement) || isLarge()) return false;
  const [size, before] = [element.offsetWidth * 1e5 + element.offsetHeight, sizes.get(element)];
  sizes.set(element, size);
  return before !== undefined && before !== size;
}

export function consider(element: Element): void {
  if (!attachable.test(element.localName) || shadowOf(element)) return;
  if (element.localName.includes("-")) {
    if (!element.matches(":defined")) notUpgraded.add(element);
    else if (notUpgraded.delete(element)) asked.delete(element);
  }
  if (wasResized(element)) asked.delete(element);
  const before = asked.get(element);
  if (before === true) return;
  const likely = looksLikeHost(element);
  if (before === undefined || likely) {
    // A custom element may attach its root at any time until it has a size.
    asked.set(element, likely && element.getBoundingClientRect().height > 0);
    waiting.add(element);
  }
}

/** Meets every open shadow root below start, and notes where closed ones may be. */
export function scan(start: Element | Document | ShadowRoot, meet = consider): void {
  const visit = (element: Element) => {
    const root = shadowOf(element);
    if (root) scan(root, meet);
    else meet(element);
  };
  if (start instanceof Element) visit(start);
  const walker = document.createTreeWalker(start, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) visit(walker.currentNode as Element);
}

export function candidates(): Element[] {
  if (waiting.size > askAllUpTo) waiting = new Set([...waiting].filter(looksLikeHost));
  return [...waiting].slice(0, batch);
}

export function dismissCandidates(examined: Element[]): void {
  for (const element of examined) waiting.delete(element);
}
