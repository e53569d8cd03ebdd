// Finds the work that an action started, without touching the page's own functions.
// Timer and frame ids are shared between worlds, so a gap in them shows that the page asked for one.

import { forgetAnimations, isAnimating } from "./animations";
import { wasWritten } from "./changes";
import { activity } from "./mutations";
import { awaitStorage } from "./storage";
import { after, queuedTasks, runsScripts } from "./tasks";
import { isLarge } from "./tree";

export interface Probe {
  newPage: boolean;
  /** The input, an answer or a timer may just have started something. */
  fresh: boolean;
}

export interface Pulse {
  timers: boolean;
  animating: boolean;
  download: boolean;
  blank: boolean;
}

/** A tween that goes on for longer is taken for endless. */
const longestTween = 700;

const lastIds = { timer: 0, frame: 0, idle: 0 };
let idlesByItself = false;
let tweensUntil = 0;
let lastGrowth = 0;
/** The count of mutations at the input, until the first pulse after it. */
let countAtInput: number | undefined;
let downloadAsked = false;

/** DevTools learns of a download only once its server answers. */
function noteDownload(event: Event): void {
  downloadAsked ||= (event as Event & { downloadRequest: string | null }).downloadRequest !== null;
}

function pageTookId(
  kind: keyof typeof lastIds,
  take: (run: () => void) => number,
  cancel: (id: number) => void,
): boolean {
  const id = take(() => {});
  cancel(id);
  const gap = id > lastIds[kind] + 1;
  lastIds[kind] = id;
  return gap;
}

const pageSetTimer = () => pageTookId("timer", setTimeout, clearTimeout);
const pageAskedForFrame = () => pageTookId("frame", requestAnimationFrame, cancelAnimationFrame);
const pageAskedForIdleTime = () => pageTookId("idle", requestIdleCallback, cancelIdleCallback);

/** As long as the harness watches a timer. */
const timerLimit = 300;
let sampling = true;
let timerSampledAt = -Infinity;

/** Dates the timers of a slow load: one that was set early in it has had its watch by the end. */
export function sampleTimers(): void {
  after(100, () => {
    if (!sampling || document.readyState === "complete") return;
    if (pageSetTimer()) timerSampledAt = performance.now();
    sampleTimers();
  });
}

function hasNewTimer(): boolean {
  const sampled = sampling && performance.now() - timerSampledAt < timerLimit;
  sampling = false;
  return pageSetTimer() || sampled;
}

/** A script that moves or fades something frame by frame, as jQuery does, since the input. */
function isTweening(): boolean {
  const now = performance.now();
  return now < tweensUntil && now - activity.styledAt < 100;
}

/** A frame that is out of view is not drawn, so this gives up after a while. */
export async function nextFrame(): Promise<void> {
  if (!runsScripts()) return;
  await new Promise<void>((resolve) => {
    const id = requestAnimationFrame(() => resolve());
    if (id === lastIds.frame + 1) lastIds.frame = id;
    after(window === top ? 500 : 100, resolve);
  });
  await queuedTasks();
}

/** What the page does from here on is put down to the action. */
export function resetPulse(): void {
  (globalThis as { navigation?: EventTarget }).navigation?.addEventListener("navigate", noteDownload);
  downloadAsked = false;
  hasNewTimer();
  pageAskedForFrame();
  idlesByItself = pageAskedForIdleTime() || idlesByItself;
  // A page that was moving already has a loop of its own.
  const now = performance.now();
  tweensUntil = now - activity.styledAt > 100 ? now + longestTween : 0;
  [lastGrowth, countAtInput] = [activity.growth, activity.count];
  forgetAnimations();
}

/** Frameworks render in a chain of tasks. */
async function renderingTasks(): Promise<void> {
  for (let hops = 0, seen = -1; hops < 4 && seen !== activity.count; hops++) {
    seen = activity.count;
    await queuedTasks();
  }
}

export async function pulse({ newPage, fresh }: Probe): Promise<Pulse> {
  const isBlank = () => newPage && !isLarge() && !document.body?.innerText.trim();
  if (runsScripts()) {
    await renderingTasks();
    const seemsIdle = window === top && ((countAtInput === activity.count && !wasWritten()) || isBlank());
    if (fresh && (await awaitStorage(seemsIdle))) await renderingTasks();
    // New elements are measured and filled in by observers that run with the next frame.
    for (
      let frames = 0;
      (frames < 3 || isTweening()) && (pageAskedForFrame() || lastGrowth !== activity.growth);
      frames++
    ) {
      lastGrowth = activity.growth;
      await nextFrame();
    }
  }
  const download = downloadAsked;
  [downloadAsked, countAtInput] = [false, undefined];
  // On a new page, idle time goes to prefetching and analytics.
  const idleWork = pageAskedForIdleTime() && !newPage && !idlesByItself;
  return { timers: hasNewTimer() || idleWork, animating: isAnimating(fresh), download, blank: isBlank() };
}
