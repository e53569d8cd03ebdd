// Decides, on the way down the tree, what a person can see.

import { childrenAndGenerated } from "./generated";
import { Look } from "./look";
import { drawnAs } from "./maps";
import { isControl } from "./roles";
import { closest, contains, elementAt, isVisible, parentOf, queryAll } from "./tree";

/** "clipped" content has no room; only positioned descendants can show. Of "faded" content only the controls count. */
export type Sight = "shown" | "faded" | "parked" | "invisible" | "clipped" | "gone";

const unrendered = /^(script|style|template|noscript|head|defs|desc|metadata)$/;

function isBeyondView(element: Element): boolean {
  const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
  // The scroll bar covers the view's edge.
  const edge = document.documentElement.clientWidth || innerWidth;
  return width > 0 && height > 0 && (right <= 0 || bottom <= 0 || left >= edge || top >= innerHeight);
}

function touchesView(element: Element): boolean {
  return element.getBoundingClientRect().width > 0 && !isBeyondView(element);
}

/** What is not may be waiting for the page, or a list, to be scrolled. */
function isWhollyInView(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  const cuts = (e: Element) =>
    e !== element &&
    e !== document.body &&
    e !== document.documentElement &&
    /auto|scroll/.test(getComputedStyle(e).overflowY) &&
    e.getBoundingClientRect().bottom < bottom;
  return top >= 0 && bottom <= innerHeight && !isBeyondView(element) && !closest(element, cuts);
}

function isAtRest(element: Element): boolean {
  return element.getAnimations().every((animation) => animation.playState !== "running");
}

/** A closed drawer, or a toast that waits below the edge. No scrolling brings it into view. */
function isParked(element: Element, { style, display }: Look): boolean {
  if (!/^(block|flex|grid)$/.test(display) || style.position !== "fixed") return false;
  return element instanceof HTMLElement && !element.offsetParent && isBeyondView(element) && isAtRest(element);
}

/** What appears on hover or on scrolling still takes the pointer; a closed overlay does not. */
function transparency(element: Element, style: CSSStyleDeclaration): Sight | undefined {
  if (style.opacity !== "0" || element.localName === "input" || !isAtRest(element)) return undefined;
  if (style.pointerEvents === "none") return "gone";
  return style.position === "fixed" || isWhollyInView(element) ? "faded" : undefined;
}

function takesInput(element: Element, { cursor }: Look): boolean {
  return isControl(element) || cursor === "pointer" || element.matches("[onclick], iframe");
}

const byAnyCause = { opacityProperty: true, visibilityProperty: true };

export function sightOf(element: Element, look: Look, inherited: Sight): Sight {
  const { style, display, overflowY } = look;
  if (display === "none" || unrendered.test(element.localName)) return "gone";
  const plainlyVisible = element.checkVisibility(byAnyCause);
  const transparent = plainlyVisible ? undefined : transparency(element, style);
  if (transparent === "gone") return transparent;
  // A drawer's handle sticks out of it.
  if (inherited === "parked" ? !touchesView(element) : isParked(element, look)) return "parked";
  if (inherited === "clipped" && !escapesClip(element, style)) return "clipped";
  if (overflowY !== "visible" && element instanceof HTMLElement) {
    const empty = element.clientHeight === 0 || element.clientWidth === 0;
    if (empty && element !== document.body && element.localName !== "input") return "clipped";
  }
  if (plainlyVisible) return "shown";
  if (style.visibility !== "visible") return "invisible";
  return (transparent || inherited === "faded") && !takesInput(element, look) ? "faded" : "shown";
}

/** What an element inherits from those around it. */
export function sightAround(element: Element): Sight {
  const parent = parentOf(element);
  if (!parent) return "shown";
  if (parent instanceof HTMLDetailsElement && !parent.open && element.localName !== "summary") return "gone";
  const outer = sightAround(parent);
  return outer === "gone" ? outer : sightOf(parent, new Look(parent), outer);
}

/** An element in a collapsed panel or a faded overlay has a box, and still nobody sees it. */
export function isInSight(subject: Element): boolean {
  const element = drawnAs(subject);
  const around = sightAround(element);
  return around !== "gone" && sightOf(element, new Look(element), around) === "shown";
}

function escapesClip(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.position === "fixed") return true;
  return (
    style.position === "absolute" && element instanceof HTMLElement && (element.offsetParent?.clientHeight ?? 0) > 0
  );
}

export function shownChildren(element: Element): Node[] {
  if (element.localName === "details" && !element.hasAttribute("open"))
    return [...element.querySelectorAll(":scope > summary")].slice(0, 1);
  if (element.hasAttribute("hidden") && getComputedStyle(element).contentVisibility === "hidden") return [];
  return childrenAndGenerated(element);
}

export function isOnTop(element: Element): boolean {
  const box = element.getBoundingClientRect();
  const hit = elementAt({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
  return hit !== undefined && contains(element, hit);
}

function isBackdrop(element: Element): boolean {
  const box = element.getBoundingClientRect();
  return (
    box.width >= innerWidth - 20 && box.height >= innerHeight - 20 && getComputedStyle(element).position === "fixed"
  );
}

/** The dialog that keeps the pointer from the rest of the page. Many say modal and do not. */
export function blockingDialog(): Element | undefined {
  const dialogs = queryAll("dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]").filter(isVisible);
  const top = dialogs.findLast(isOnTop);
  if (!top || top.matches(":modal")) return top;
  const corner = elementAt({ x: 2, y: 2 });
  const backdrop = corner && closest(corner, isBackdrop);
  if (!backdrop) return getComputedStyle(document.body).pointerEvents === "none" ? top : undefined;
  // An app's own full-window frame holds much more than the dialog.
  const extra = contains(backdrop, top) ? (top.textContent?.length ?? 0) : 0;
  return (backdrop.textContent?.length ?? 0) - extra < 40 ? top : undefined;
}
