// What the pane needs to know about a page, and to do in it. It runs in an isolated world, on one element.

interface Overheard {
  /** The text that a copy took. */
  text: string;
  /** The page put its own menu, or its own data, in place of the browser's. */
  handled: boolean;
  stop(): void;
}

const world = globalThis as { overheard?: Overheard };

const textTypes = /^(text|search|url|tel|email|password|number)$/;
const mostOptions = 5000;

function takesText(element: Element): boolean {
  if (element instanceof HTMLInputElement) return textTypes.test(element.type);
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
}

function closest(element: Element, selector: string): Element | null {
  const root = element.getRootNode();
  return element.closest(selector) ?? (root instanceof ShadowRoot ? closest(root.host, selector) : null);
}

function hasTextAt(element: Element, x: number, y: number): boolean {
  const range = new Range();
  return [...element.childNodes].slice(0, 200).some((node) => {
    if (!(node instanceof Text)) return false;
    range.selectNodeContents(node);
    return [...range.getClientRects()].some(
      (box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom,
    );
  });
}

/** The pointer's place is given from the element's corner, which is the same in every frame. */
export function cursor(element: Element, fromLeft: number, fromTop: number): string {
  const style = getComputedStyle(element);
  const keyword = /[a-z-]+$/.exec(style.cursor)?.[0] ?? "auto";
  if (keyword !== "auto") return keyword;
  const { left, top } = element.getBoundingClientRect();
  const overText = style.userSelect !== "none" && hasTextAt(element, left + fromLeft, top + fromTop);
  return takesText(element) || overText ? "text" : "default";
}

/** Describes the element's native chooser, if that is open. */
export function popup(element: Element): object | null {
  if (!element.matches(":is(select, input):open")) return null;
  if (element instanceof HTMLInputElement) {
    const { type, value, min, max } = element;
    return /date|time|month|week|color/.test(type) ? { type, value, min, max, options: [] } : null;
  }
  // A list that the page styles itself is part of its picture.
  if (
    !(element instanceof HTMLSelectElement) ||
    getComputedStyle(element, "::picker(select)").appearance === "base-select"
  )
    return null;
  const options = [...element.options].slice(0, mostOptions).flatMap((option) => {
    const group = option.closest("optgroup")?.label.slice(0, 200) ?? "";
    const row = {
      value: `${option.index}`,
      label: option.label.slice(0, 200),
      group,
      disabled: option.matches(":disabled"),
    };
    return option.hidden ? [] : [row];
  });
  return { type: "select", value: `${element.selectedIndex}`, options };
}

export function choose(element: HTMLInputElement | HTMLSelectElement, value: string): void {
  const held = () => (element instanceof HTMLSelectElement ? element.selectedIndex : element.value);
  const before = held();
  if (element instanceof HTMLSelectElement) element.selectedIndex = Number(value);
  else element.value = value;
  if (held() === before) return;
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

export function describe(element: Element): object {
  const link = closest(element, "a[href]");
  return {
    link: link instanceof HTMLAnchorElement ? link.href : "",
    image: element instanceof HTMLImageElement ? element.currentSrc : "",
    editable: takesText(element),
  };
}

function selectedText(target: EventTarget | undefined): string {
  if (target instanceof HTMLInputElement && target.type === "password") return "";
  return getSelection()?.toString() ?? "";
}

/** Listens for the browser's own copy, cut or contextmenu event, which comes next. */
export function overhear(_element: Element, type: "copy" | "cut" | "contextmenu"): void {
  world.overheard?.stop();
  const listening = new AbortController();
  const { signal } = listening;
  const overheard: Overheard = { text: "", handled: false, stop: () => listening.abort() };
  world.overheard = overheard;
  const first = (event: Event) => {
    if (!event.isTrusted) return;
    // It counts as handled unless it bubbles all the way, since a page that stops it has taken it.
    Object.assign(overheard, { text: selectedText(event.composedPath()[0]), handled: true });
  };
  const last = (event: Event) => {
    if (!event.isTrusted) return;
    overheard.handled = event.defaultPrevented;
    if (!(event instanceof ClipboardEvent)) event.preventDefault();
    else if (event.defaultPrevented) overheard.text = event.clipboardData?.getData("text/plain") ?? "";
  };
  addEventListener(type, first, { capture: true, signal });
  addEventListener(type, last, { signal });
}

export function overheard(): object {
  world.overheard?.stop();
  const { text = "", handled = false } = world.overheard ?? {};
  world.overheard = undefined;
  return { text, handled };
}

/** Offers text as a paste, without the browser's own clipboard, and reports whether the page left it to the browser. */
export function offerPaste(element: Element, text: string): boolean {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return element.dispatchEvent(
    new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}

declare function find(query: string, matchCase: boolean, backwards: boolean, wrap: boolean): boolean;

/** Selects the next match, the one before for a negative step, or the first for none. */
export function selectMatch(_element: Element, query: string, step: number): boolean {
  if (step === 0) getSelection()?.removeAllRanges();
  const found = find(query, false, step < 0, true);
  getSelection()?.anchorNode?.parentElement?.scrollIntoView({ block: "nearest", behavior: "instant" });
  return found;
}

export function countMatches(_element: Element, query: string): number {
  const fold = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").replace(/\s/g, " ").toLowerCase();
  return fold(document.body?.innerText ?? "").split(fold(query)).length - 1;
}

export function iconAddress(): string {
  const links = [...document.querySelectorAll<HTMLLinkElement>('link[rel~="icon" i][href]')];
  return links.at(-1)?.href ?? (location.protocol.startsWith("http") ? `${location.origin}/favicon.ico` : "");
}
