import { button, el, onEscape } from "./dom";
import { icon } from "./icons";

const margin = 8;

export interface Floating {
  element: HTMLElement;
  close(): void;
}

/** Shows element below anchor, or above it where there is no room, until a click outside or Escape. */
export function float(element: HTMLElement, anchor: DOMRect): Floating {
  const opener = document.activeElement;
  const close = () => {
    const hadFocus = element.contains(document.activeElement) || document.activeElement === document.body;
    element.remove();
    if (hadFocus && opener instanceof HTMLElement) opener.focus();
  };
  element.classList.add("floating");
  element.popover = "auto";
  element.tabIndex = -1;
  element.addEventListener("toggle", () => element.matches(":popover-open") || close());
  element.addEventListener("contextmenu", (event) => event.preventDefault());
  onEscape(element, close);
  document.body.append(element);
  element.showPopover();

  const { offsetWidth: width, offsetHeight: height } = element;
  const fitsBelow = anchor.bottom + height + margin < innerHeight;
  element.style.left = `${Math.max(margin, Math.min(anchor.left, innerWidth - width - margin))}px`;
  element.style.top = `${fitsBelow ? anchor.bottom + 4 : Math.max(margin, anchor.top - height - 4)}px`;
  element.focus();
  return { element, close };
}

export function popover(label: string, anchor: DOMRect, ...children: Node[]): Floating {
  return float(el("div", { class: "popover", role: "dialog", "aria-label": label }, ...children), anchor);
}

export interface MenuItem {
  label: string;
  choose(): void;
  keys?: string;
  disabled?: boolean;
  checked?: boolean;
}

/** A string is a group's heading, and an empty one is a separator. */
export type MenuRow = MenuItem | string;

export function showMenu(label: string, anchor: DOMRect, rows: MenuRow[]): void {
  const list = el("div", { class: "menu", role: "menu", "aria-label": label });
  list.style.minWidth = `${anchor.width}px`;
  for (const row of rows) {
    if (typeof row !== "string") list.append(menuItem(row, () => menu.close()));
    else list.append(row ? el("div", { class: "heading", role: "presentation" }, row) : el("hr"));
  }
  const menu = float(list, anchor);
  list.querySelector<HTMLElement>('[aria-checked="true"]')?.focus();
  steerByKeys(list);
}

function menuItem({ label, choose, keys, disabled, checked }: MenuItem, close: () => void): HTMLElement {
  const role = checked === undefined ? "menuitem" : "menuitemradio";
  const press = () => {
    close();
    choose();
  };
  const item = button({ role, tabindex: "-1" }, press, el("span", {}, label));
  if (checked !== undefined) item.ariaChecked = `${checked}`;
  if (checked) item.prepend(icon("check"));
  if (keys) item.append(el("kbd", { "aria-hidden": "true" }, keys));
  item.disabled = disabled ?? false;
  item.addEventListener("pointermove", () => item.focus({ preventScroll: true }));
  return item;
}

function steerByKeys(list: HTMLElement): void {
  const items = [...list.querySelectorAll<HTMLElement>("button:enabled")];
  let typed = "";
  let typedAt = 0;
  list.addEventListener("keydown", (event) => {
    const at = items.indexOf(document.activeElement as HTMLElement);
    const steps: Record<string, number> = {
      ArrowDown: (at + 1) % items.length,
      ArrowUp: Math.max(at, 0) - 1,
      Home: 0,
      End: -1,
    };
    const step = steps[event.key];
    if (step !== undefined || event.key === "Tab") event.preventDefault();
    if (step !== undefined) items.at(step)?.focus();
    if (!/^\S$/u.test(event.key)) return;
    typed = (event.timeStamp - typedAt < 700 ? typed : "") + event.key.toLowerCase();
    typedAt = event.timeStamp;
    items.find((item) => item.textContent?.toLowerCase().startsWith(typed))?.focus();
  });
}
