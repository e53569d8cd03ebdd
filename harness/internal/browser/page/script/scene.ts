// Measures for a screenshot.

import { nextFrame } from "./pulse";
import { describe } from "./roles";
import { isVisible, topElement } from "./tree";

/** A page that runs from right to left overflows to the left, and scrollX counts back from its right end. */
function overhang(): number {
  const [root, top] = [document.scrollingElement, topElement()];
  return root && top && getComputedStyle(top).direction === "rtl" ? root.scrollWidth - root.clientWidth : 0;
}

/** The view and the subject, in CSS pixels from the top left of the page. */
export function scene(whole: boolean) {
  const view = { x: Math.round(scrollX + overhang()), y: Math.round(scrollY), width: innerWidth, height: innerHeight };
  const root = whole ? (document.scrollingElement ?? document.documentElement) : null;
  const subject = root
    ? { x: 0, y: 0, width: Math.max(root.scrollWidth, view.width), height: Math.max(root.scrollHeight, view.height) }
    : view;
  return { view, subject, density: devicePixelRatio, zoom: visualViewport?.scale ?? 1 };
}

/** Scrolls as little as shows the element. If it is hidden, returns its description. */
export async function expose(element: Element): Promise<string> {
  if (!isVisible(element)) return describe(element);
  const before = element.getBoundingClientRect();
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const after = element.getBoundingClientRect();
  if (before.x !== after.x || before.y !== after.y || window !== top) await nextFrame();
  return "";
}
