// Tells the animations that are worth waiting for from the rest.

import { roots } from "./tree";

const reshaping =
  /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|(max|min)?(height|width)|grid|flex)/i;
const revealing = /^(opacity|visibility|display|clip)/;
/** No action waits longer, so a slower animation, such as a zoom on a banner, counts as endless. */
const longestAnimation = 5000;
/** A longer one is not a step to wait for. */
const longestStep = 1000;

/** What each element was animating before the action. It is the page's own loop if that starts again. */
let older = new Map<Element | null, Set<string>>();
/** The action's animations, and when each should be over. One that is played again gets no more time. */
const own = new Map<Animation, number>();

function propertiesOf(animation: Animation): string[] {
  const { effect } = animation;
  if (animation.playState !== "running" || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return [];
  if (animation.timeline !== document.timeline || lengthOf(animation) > longestAnimation) return [];
  return effect.getKeyframes().flatMap(Object.keys);
}

function lengthOf(animation: Animation): number {
  return Number(animation.effect?.getComputedTiming().endTime);
}

function targetOf(animation: Animation): Element | null {
  return (animation.effect as KeyframeEffect).target;
}

function running(): Animation[] {
  return roots().flatMap((root) => root.getAnimations());
}

export function isMoving(element: Element): boolean {
  return element.getAnimations().some((animation) => propertiesOf(animation).some((name) => reshaping.test(name)));
}

/** A ripple or a progress bar holds no text. */
function changesContent(animation: Animation): boolean {
  const target = targetOf(animation);
  const isNew = (name: string) => (reshaping.test(name) || revealing.test(name)) && !older.get(target)?.has(name);
  return propertiesOf(animation).some(isNew) && lengthOf(animation) <= longestStep && !!target?.textContent?.trim();
}

export function forgetAnimations(): void {
  own.clear();
  const byTarget = Map.groupBy(running(), targetOf);
  older = new Map([...byTarget].map(([target, all]) => [target, new Set(all.flatMap(propertiesOf))]));
}

/** With adopt, those that have begun since the last look are put down to the action. */
export function isAnimating(adopt: boolean): boolean {
  const [now, slowStart] = [performance.now(), 300];
  for (const animation of adopt ? running() : []) {
    if (!own.has(animation) && changesContent(animation)) own.set(animation, now + lengthOf(animation) + slowStart);
  }
  return [...own].some(([animation, end]) => animation.playState === "running" && now < end);
}
