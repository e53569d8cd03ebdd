// Measures for a screenshot.

import { nextFrame } from "./pulse";
import { marker } from "./refs";
import { describe, tagOf } from "./roles";
import { closest, contains, elementAt, isVisible, topElement } from "./tree";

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
  const top = topElement();
  return {
    view,
    subject,
    density: devicePixelRatio,
    zoom: visualViewport?.scale ?? 1,
    unshown: root && top ? unshown(top) : "",
  };
}

/** Names the area in the middle of the subject that scrolls by itself, as an app's main panel does. */
export function unshown(subject: Element): string {
  const { left, top, right, bottom } = subject.getBoundingClientRect();
  const middle = (from: number, to: number, most: number) => (Math.max(from, 0) + Math.min(to, most)) / 2;
  const hit = elementAt({ x: middle(left, right, innerWidth), y: middle(top, bottom, innerHeight) });
  const hidden = (e: Element) =>
    /auto|scroll/.test(getComputedStyle(e).overflowY) ? e.scrollHeight - e.clientHeight : 0;
  const area = closest(hit && contains(subject, hit) ? hit : subject, (e) => e === subject || hidden(e) > 4);
  if (!area || area === document.documentElement || hidden(area) <= 4) return "";
  return `${tagOf(area)} ${marker(area)} scrolls by itself, so ${hidden(area)} px of it are not shown. browser_scroll moves it.`;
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
