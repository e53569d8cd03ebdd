// The options of an ARIA combobox or listbox.

import { surfaceOf } from "./aim";
import { choose } from "./fields";
import { meetRoots } from "./find";
import { nextFrame } from "./pulse";
import { idOf } from "./refs";
import * as roles from "./roles";
import { closest, contains, isVisible, parentOf, queryAll, referenced } from "./tree";
import { fold } from "./words";

export interface Offer {
  open: boolean;
  /** The matching option, if there is exactly one. */
  id?: number;
  label?: string;
  selected?: boolean;
  labels: string[];
}

function optionsOf(control: Element): Element[] {
  meetRoots(false);
  if (roles.roleOf(control) === "listbox") return queryAll("[role=option]", control).filter(isVisible);
  const owner = closest(control, (e) => e.hasAttribute("aria-controls") || e.hasAttribute("aria-owns")) ?? control;
  const lists = [...referenced(owner, "aria-controls"), ...referenced(owner, "aria-owns")];
  const shown = queryAll("[role=option], [role=menuitem], [role=menuitemradio], [role=treeitem]").filter(isVisible);
  if (lists.length) return shown.filter((option) => lists.some((list) => contains(list, option)));
  // A closed combobox must not take the options of some other list.
  return control.getAttribute("aria-expanded") === "false"
    ? []
    : shown.filter((option) => roles.roleOf(option) === "option");
}

function scrollerOf(option: Element): Element | undefined {
  return closest(
    option,
    (e) =>
      e !== document.documentElement &&
      e !== document.body &&
      e.scrollHeight > e.clientHeight + 20 &&
      getComputedStyle(e).overflowY !== "visible",
  );
}

function offered(option: Element, labels: Iterable<string>): Offer {
  return {
    open: true,
    id: idOf(option),
    label: roles.nameOf(option),
    selected: option.getAttribute("aria-selected") === "true",
    labels: [...labels],
  };
}

/** Looks for the wanted option, paging through a virtual list. After typing, a sole partial match counts. */
export async function offer(control: Element, wanted: string, partial: boolean): Promise<Offer> {
  const labels = new Set<string>();
  const giveUpAt = performance.now() + 4000;
  for (let page = 0; performance.now() < giveUpAt; page++) {
    const options = optionsOf(control);
    for (const option of options) labels.add(roles.nameOf(option));
    const [exact] = choose(
      options,
      wanted,
      roles.nameOf,
      (e) => e.getAttribute("data-value") ?? e.getAttribute("value"),
    );
    if (exact) return offered(exact, labels);
    const similar =
      partial && page === 0 ? options.filter((option) => fold(roles.nameOf(option)).startsWith(fold(wanted))) : [];
    if (similar.length === 1 && similar[0]) return offered(similar[0], labels);
    const list = options[0] && scrollerOf(options[0]);
    const rendered = options.reduce((sum, option) => sum + option.getBoundingClientRect().height, 0);
    if (!list || rendered > 0.7 * list.scrollHeight) break;
    const before = list.scrollTop;
    list.scrollTo({ top: page === 0 ? 0 : before + Math.max(list.clientHeight, rendered / 2), behavior: "instant" });
    if (page > 0 && list.scrollTop === before) break;
    await nextFrame();
  }
  return {
    open: labels.size > 0 || control.getAttribute("aria-expanded") === "true",
    labels: [...labels].slice(0, 1000),
  };
}

/** Whether the widget now shows the label as its choice: as a value, as text or a chip beside the input, or as a selected option. */
export function showsChoice(control: Element, label: string): boolean {
  const wanted = fold(label);
  const options = optionsOf(control);
  if (options.some((e) => fold(roles.nameOf(e)) === wanted && e.matches("[aria-selected=true], [aria-checked=true]")))
    return true;
  if (roles.roleOf(control) === "listbox") return false;
  const value = fold(roles.valueIn(control));
  if (value) return value.includes(wanted) || wanted.includes(value);
  let widget: Element | undefined = surfaceOf(control);
  for (let level = 0; widget instanceof HTMLElement && level < 4; level++, widget = parentOf(widget)) {
    const area = widget;
    if (options.some((option) => contains(area, option))) break;
    if (fold(area.innerText).includes(wanted)) return true;
  }
  return false;
}
