// Finds the work that an action started, without touching the page's own functions.
// Timer and frame ids are shared between worlds, so a gap in them shows that the page asked for one.

import { activity } from "./mutations";
import { isLarge, roots } from "./tree";

type TaskOptions = { priority?: "background"; delay?: number };
const tasks = (globalThis as unknown as { scheduler: { postTask(run: () => void, options: TaskOptions): void } })
  .scheduler;

export interface Pulse {
  timers: boolean;
  animating: boolean;
  download: boolean;
  blank: boolean;
}

let lastTimer = 0;
let lastFrame = 0;
let lastGrowth = 0;
let olderAnimations = new Set<Animation>();

let downloadAsked = false;

/** DevTools learns of a download only once its server answers. */
function noteDownload(event: Event): void {
  downloadAsked ||= (event as Event & { downloadRequest: string | null }).downloadRequest !== null;
}

function pageSetTimer(): boolean {
  const id = setTimeout(() => {});
  clearTimeout(id);
  const gap = id > lastTimer + 1;
  lastTimer = id;
  return gap;
}

function pageAskedForFrame(): boolean {
  const id = requestAnimationFrame(() => {});
  cancelAnimationFrame(id);
  const gap = id > lastFrame + 1;
  lastFrame = id;
  return gap;
}

/** Callbacks never run in a frame that is sandboxed without scripts. */
export function runsScripts(): boolean {
  return !matchMedia("(scripting: none)").matches;
}

/** Resolves once the tasks that are already queued have run. */
function queuedTasks(): Promise<void> {
  return new Promise((resolve) => {
    tasks.postTask(resolve, { priority: "background" });
    tasks.postTask(resolve, { delay: 50 });
  });
}

/** A frame that is out of view is not drawn, so this gives up after a while. */
export async function nextFrame(): Promise<void> {
  if (!runsScripts()) return;
  await new Promise<void>((resolve) => {
    const id = requestAnimationFrame(() => resolve());
    if (id === lastFrame + 1) lastFrame = id;
    tasks.postTask(resolve, { delay: window === top ? 500 : 100 });
  });
  await queuedTasks();
}

const reshaping =
  /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|(max|min)?(height|width)|grid|flex)/i;
/** No action waits longer, so a slower animation, such as a zoom on a banner, counts as endless. */
const longestAnimation = 5000;
const revealing = /^(opacity|visibility|display|clip)/;

function affects(animation: Animation, ...kinds: RegExp[]): boolean {
  const { effect } = animation;
  if (animation.playState !== "running" || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return false;
  if (animation.timeline !== document.timeline || Number(effect.getComputedTiming().endTime) > longestAnimation)
    return false;
  return effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => kinds.some((kind) => kind.test(key))));
}

export function isMoving(element: Element): boolean {
  return element.getAnimations().some((animation) => affects(animation, reshaping));
}

function animations(): Animation[] {
  return roots().flatMap((root) => root.getAnimations());
}

/** A ripple or a progress bar holds no text, and a long animation is not a step to wait for. */
function changesContent(animation: Animation): boolean {
  if (olderAnimations.has(animation) || !affects(animation, reshaping, revealing)) return false;
  const effect = animation.effect as KeyframeEffect;
  return Number(effect.getComputedTiming().endTime) <= 1000 && Boolean(effect.target?.textContent?.trim());
}

/** What the page does from here on is put down to the action. */
export function resetPulse(): void {
  (globalThis as { navigation?: EventTarget }).navigation?.addEventListener("navigate", noteDownload);
  downloadAsked = false;
  pageSetTimer();
  pageAskedForFrame();
  lastGrowth = activity.growth;
  olderAnimations = new Set(animations());
}

export async function pulse(isNew: boolean): Promise<Pulse> {
  if (runsScripts()) {
    // Frameworks render in a chain of tasks.
    for (let hops = 0, seen = -1; hops < 4 && seen !== activity.count; hops++) {
      seen = activity.count;
      await queuedTasks();
    }
    // New elements are measured and filled in by observers that run with the next frame.
    for (let frames = 0; frames < 3 && (pageAskedForFrame() || lastGrowth !== activity.growth); frames++) {
      lastGrowth = activity.growth;
      await nextFrame();
    }
  }
  const download = downloadAsked;
  downloadAsked = false;
  return {
    timers: pageSetTimer(),
    animating: animations().some(changesContent),
    download,
    blank: isNew && !isLarge() && !document.body?.innerText.trim(),
  };
}
