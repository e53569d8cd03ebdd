// The checks before an action: the element is shown, enabled, at rest and under the pointer.

import { isMoving } from "./animations";
import { beforeInput } from "./bearings";
import { attendTo } from "./changes";
import { choice } from "./find";
import { expect } from "./guard";
import { drawnAs } from "./maps";
import { activity } from "./mutations";
import { nextFrame, resetPulse } from "./pulse";
import { Refusal } from "./refs";
import * as roles from "./roles";
import { nudge } from "./scroll";
import { boxesOf, closest, contains, elementAt, isVisible, type Point, parentOf } from "./tree";

export interface Need {
  enabled: boolean;
  /** A value is written, so a hidden input stands for the widget around it. */
  writes: boolean;
  /** Pointer events follow, and must be stopped if they land elsewhere. */
  guarded: boolean;
  /** Scroll even if the element is in this frame's view, which an outer frame may hide. */
  scroll: boolean;
  /** What is being dragged may lie over the element. */
  beneath: boolean;
  at?: Point;
}

export interface Aim {
  name: string;
  /** Why the element cannot be acted on now. */
  obstacle?: string;
  point?: Point;
}

function isSliver(element: Element): boolean {
  const box = element.getBoundingClientRect();
  return box.width < 5 || box.height < 5 || box.right < 0;
}

/** The element that a person would point at to reach this one. */
export function surfaceOf(element: Element): Element {
  const hidden = !isVisible(element) || isSliver(element);
  if (roles.isCheckable(element) && hidden) {
    const label = roles.labelsOf(element).find(isVisible);
    if (label) return label;
  }
  const drawnByWidget = roles.isField(element) || roles.takesValue(element, roles.roleOf(element));
  if (!drawnByWidget || !element.checkVisibility({ visibilityProperty: true })) return element;
  if (!hidden && (getComputedStyle(element).opacity !== "0" || roles.isCheckable(element))) return element;
  const parent = parentOf(element);
  return (parent && closest(parent, (e) => !isSliver(e))) ?? element;
}

function reaches(hit: Element, element: Element, surface: Element): boolean {
  if (contains(surface, hit) || roles.labelsOf(element).some((label) => contains(label, hit))) return true;
  // The words in a button often leave the pointer to the button.
  return !roles.isControl(element) && hit === closest(element, roles.isControl);
}

const usualSpots = [0.5, 0.15, 0.85];
/** An area of an image map may fill little of its box. */
const fineSpots = [...usualSpots, 0.05, 0.3, 0.4, 0.6, 0.7, 0.95];

function* pointsOn(surface: Element): Generator<Point> {
  const spots = surface.localName === "area" ? fineSpots : usualSpots;
  for (const box of boxesOf(surface).slice(0, 8)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 1 || height < 1) continue;
    for (const y of spots) for (const x of spots) yield { x: left + width * x, y: top + height * y };
  }
}

/** Prefers a point that is not on another control inside the element, such as a card's Delete. */
function probe(element: Element, surface: Element, points: Iterable<Point>): { point?: Point; cover?: Element } {
  let cover: Element | undefined;
  let onInnerControl: Point | undefined;
  for (const point of points) {
    const hit = elementAt(point);
    if (!hit || !reaches(hit, element, surface)) {
      cover ??= hit;
      continue;
    }
    const inner = closest(hit, (e) => e === surface || roles.isControl(e));
    if (!inner || inner === element || inner === surface || !contains(surface, inner)) return { point };
    onInnerControl ??= point;
  }
  return { point: onInnerControl, cover };
}

export function coverWords(cover: Element | undefined, element: Element): string {
  if (!cover) return "is outside the visible page";
  const modal = document.querySelector(":modal");
  if (modal && !contains(modal, element)) return `is behind the modal ${choice(modal)}`;
  if (closest(element, (e) => e.hasAttribute("inert"))) return "is inert";
  if (contains(cover, element)) {
    return getComputedStyle(element).pointerEvents === "none"
      ? "ignores the pointer (pointer-events: none)"
      : `is clipped or covered by ${roles.tagOf(cover)}`;
  }
  const layer =
    closest(cover, (e) => !contains(e, element) && /fixed|absolute|sticky/.test(getComputedStyle(e).position)) ?? cover;
  const within = layer === cover ? "" : ` in ${roles.tagOf(layer)}`;
  return `is covered by ${choice(cover)}${within}`;
}

async function isAtRest(surface: Element): Promise<boolean> {
  if (closest(surface, isMoving)) return false;
  if (performance.now() - activity.movedAt > 100) return true;
  const before = surface.getBoundingClientRect();
  await nextFrame();
  await nextFrame();
  const after = surface.getBoundingClientRect();
  return Math.hypot(after.x - before.x, after.y - before.y) < 1;
}

/** Where in the view to try an element, until sticky bars leave it free: down, across, and a share of the height beyond. */
const places = [
  ["center", "nearest", 0],
  ["end", "center", 0],
  ["start", "center", 0],
  ["center", "end", 0],
  ["center", "start", 0],
  ["center", "center", -0.25],
  ["center", "center", 0.25],
] as const;

export async function aim(element: Element, need: Need): Promise<Aim> {
  const name = roles.describe(element);
  const surface = surfaceOf(element);
  const list = element instanceof HTMLOptionElement && element.closest("select");
  if (list && !list.multiple && list.size < 2 && getComputedStyle(list).appearance !== "base-select")
    throw new Refusal(`The browser draws ${name} outside the page. Choose it with browser_fill on ${choice(list)}.`);
  if (!isVisible(surface)) return { name, obstacle: "is hidden" };
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (need.enabled && roles.isDisabled(control)) return { name, obstacle: "is disabled" };
  if (!need.at && !(await isAtRest(surface))) return { name, obstacle: "keeps moving" };

  const look = () => probe(element, surface, need.at ? [need.at] : pointsOn(surface));
  let found: { point?: Point; cover?: Element } = need.scroll ? {} : look();
  for (const [block, inline, shift] of need.at ? [] : places) {
    if (found.point) break;
    const before = drawnAs(surface).getBoundingClientRect();
    drawnAs(surface).scrollIntoView({ block, inline, behavior: "instant" });
    if (shift) nudge(drawnAs(surface), shift);
    const after = drawnAs(surface).getBoundingClientRect();
    // Scroll handlers may move a sticky header or redraw a list.
    if (need.scroll || before.x !== after.x || before.y !== after.y) await nextFrame();
    found = look();
  }
  if (need.beneath) found.point ??= pointsOn(surface).next().value;
  if (!found.point) return { name, obstacle: coverWords(found.cover, element) };

  attendTo(element, need.writes);
  resetPulse();
  beforeInput();
  if (need.guarded) expect((hit) => reaches(hit, element, surface), surface);
  return { name, point: found.point };
}

/** Checks that a point of this document lies on a child frame, and stops input that lands here instead. */
export function passTo(owner: Element, point: Point, guarded: boolean): string {
  const hit = elementAt(point);
  if (hit !== owner) return coverWords(hit, owner);
  if (closest(owner, isMoving)) return "keeps moving";
  if (guarded) expect(() => false);
  return "";
}
