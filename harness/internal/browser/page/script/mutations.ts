// Notes what the page changes, and wakes the harness when it waits for that.

import { tellHarness } from "./binding";
import { type Root, watchRoots } from "./tree";

export const mostRecords = 5000;

export const activity = {
  /** Counts the mutations, so that a reader can tell whether there was one since it last looked. */
  count: 0,
  /** Counts the mutations that added elements. */
  growth: 0,
  /** Counts the mutations and the events that may change what is shown without one. */
  stirs: 0,
  /** When a script last moved something, by an inline style or by scrolling. */
  movedAt: Number.NEGATIVE_INFINITY,
  /** When it last changed an inline style. */
  styledAt: Number.NEGATIVE_INFINITY,
  /** Since the last report to the agent, up to mostRecords. */
  records: [] as MutationRecord[],
};

const stirringEvents = "transitionend animationend readystatechange input toggle resize hashchange focusin pointerover";

let observer: MutationObserver | undefined;
let onMutation: (records: MutationRecord[]) => void = () => {};
let awaited = false;

export function watchMutations(handle: (records: MutationRecord[]) => void): void {
  onMutation = handle;
}

function stir(): void {
  activity.stirs++;
  if (!awaited) return;
  awaited = false;
  tellHarness({ stirs: activity.stirs });
}

function note(records: MutationRecord[]): void {
  if (records.length === 0) return;
  activity.count++;
  if (records.some((record) => record.attributeName === "style"))
    activity.movedAt = activity.styledAt = performance.now();
  if (records.some((record) => [...record.addedNodes].some((node) => node instanceof Element))) activity.growth++;
  activity.records.push(...records.slice(0, mostRecords - activity.records.length));
  onMutation(records);
  stir();
}

function observe(root: Root): void {
  observer?.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

function noteScroll(): void {
  activity.movedAt = performance.now();
  stir();
}

/** Starts at the first call, so that it costs a loading page nothing. */
export function watch(): void {
  if (!observer) {
    observer = new MutationObserver(note);
    observe(document);
    watchRoots(observe);
  }
  // Each time, because document.open drops listeners.
  addEventListener("scroll", noteScroll, { capture: true, passive: true });
  for (const type of stirringEvents.split(" ")) addEventListener(type, stir, true);
  document.addEventListener("load", stir, true);
  askForWakeUp();
}

export function askForWakeUp(): void {
  note(observer?.takeRecords() ?? []);
  awaited = true;
}
