// Notes what the page changes, and wakes the harness when it waits for that.

import { type Root, watchRoots } from "./tree";

/** The harness's binding, which exists in this world alone. */
declare const portholeChanged: (payload: string) => void;

export const mostRecords = 5000;

export const activity = {
  /** Counts every change, so that a reader can tell whether there was one since it last looked. */
  count: 0,
  /** Counts the changes that added elements. */
  growth: 0,
  /** When a script last moved something, by an inline style or by scrolling. */
  movedAt: Number.NEGATIVE_INFINITY,
  /** Since the last report to the agent, up to mostRecords. */
  records: [] as MutationRecord[],
};

let observer: MutationObserver | undefined;
let awaited = false;

function wake(): void {
  if (!awaited) return;
  awaited = false;
  portholeChanged("");
}

function note(records: MutationRecord[]): void {
  if (records.length === 0) return;
  activity.count++;
  if (records.some((record) => record.attributeName === "style")) activity.movedAt = performance.now();
  if (records.some((record) => [...record.addedNodes].some((node) => node instanceof Element))) activity.growth++;
  activity.records.push(...records.slice(0, mostRecords - activity.records.length));
  wake();
}

function observe(root: Root): void {
  observer?.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

function noteScroll(): void {
  activity.movedAt = performance.now();
}

/** Starts at the first call, so that it costs a loading page nothing. Each call asks for one wake-up. */
export function watch(): void {
  if (!observer) {
    observer = new MutationObserver(note);
    observe(document);
    watchRoots(observe);
  }
  addEventListener("scroll", noteScroll, { capture: true, passive: true });
  for (const type of ["transitionend", "animationend", "readystatechange", "input", "toggle"])
    addEventListener(type, wake, true);
  note(observer.takeRecords());
  awaited = true;
}
