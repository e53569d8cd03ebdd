// Scrolling, and saying where a scrolled area stands.

import { describe } from "./roles";
import { closest, isVisible, type Point, queryAll } from "./tree";

function pageScroller(): Element {
  return document.scrollingElement ?? document.documentElement;
}

function topOf(text: Text): number {
  const range = new Range();
  range.selectNode(text);
  return range.getBoundingClientRect().top;
}

/** Says that an area scrolls, and that it is virtual if its text fills little of its height. */
export function scrollNote(element: Element, first: Text | undefined, last: Text | undefined, lines: number): string {
  const area = element === document.body ? pageScroller() : element;
  const { scrollTop, clientHeight, scrollHeight } = area;
  const sparse =
    first && last && lines >= 3 && scrollHeight > 3 * clientHeight && topOf(last) - topOf(first) < scrollHeight / 2;
  const position = `scrolls, at ${Math.round(scrollTop)} of ${scrollHeight - clientHeight} px`;
  if (element !== document.body) return sparse ? `${position}, virtual: browser_scroll renders more` : position;
  return sparse && lines >= 20 ? `${position}, and may render more on browser_scroll` : "";
}

function canScroll(element: Element, by: Point): boolean {
  const style = getComputedStyle(element);
  const scrolls = (overflow: string) =>
    element === pageScroller() ? overflow !== "hidden" : /auto|scroll/.test(overflow);
  if (by.x && scrolls(style.overflowX) && element.scrollWidth > element.clientWidth + 1) return true;
  return by.y !== 0 && scrolls(style.overflowY) && element.scrollHeight > element.clientHeight + 1;
}

function scrollerFor(target: Element | undefined, by: Point): Element | undefined {
  if (target && canScroll(target, by)) return target;
  const around = target
    ? closest(target, (e) => canScroll(e, by))
    : canScroll(pageScroller(), by)
      ? pageScroller()
      : undefined;
  if (around && (!target || around !== pageScroller())) return around;
  const area = (element: Element) => element.clientWidth * element.clientHeight;
  const inside = queryAll("*", target).filter((element) => canScroll(element, by) && isVisible(element));
  return inside.sort((a, b) => area(b) - area(a))[0] ?? around;
}

/** Scrolls what holds the element by a share of its height. */
export function nudge(element: Element, share: number): void {
  const area = closest(element, (e) => e !== element && canScroll(e, { x: 0, y: 1 }));
  area?.scrollBy({ top: share * area.clientHeight, behavior: "instant" });
}

/** Scrolls by a distance, or by most of a view. Returns "" if nothing there scrolls. */
export function scrollBy(target: Element | undefined, by: Point | undefined): string {
  const area = scrollerFor(target, by ?? { x: 0, y: 1 });
  if (!area) return "";
  const before = [area.scrollLeft, area.scrollTop].join();
  area.scrollBy({ left: by?.x ?? 0, top: by?.y ?? area.clientHeight * 0.9, behavior: "instant" });
  const name = area === pageScroller() ? "the page" : describe(area);
  const axes = [];
  if (by?.x) axes.push(`x ${Math.round(area.scrollLeft)} of ${area.scrollWidth - area.clientWidth}`);
  if (by?.y !== 0) axes.push(`y ${Math.round(area.scrollTop)} of ${area.scrollHeight - area.clientHeight}`);
  const moved = before !== [area.scrollLeft, area.scrollTop].join();
  return moved
    ? `Scrolled ${name} to ${axes.join(", ")}.`
    : `Did not scroll: ${name} is already at its end, ${axes.join(", ")}.`;
}
