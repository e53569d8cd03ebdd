// The page's half of browser_fill: what kind of control this is, and what it holds.

import { surfaceOf } from "./aim";
import { interceptEdits } from "./guard";
import { idOf, Refusal } from "./refs";
import * as roles from "./roles";
import { closest, contains, focused, isRendered, isVisible, queryAll } from "./tree";
import { fold, quote, quoteList } from "./words";

type Kind = "text" | "editor" | "native" | "toggle" | "radio" | "slider" | "choice" | "segments" | "file";

export interface Field {
  id: number;
  kind: Kind;
  name: string;
  secret: boolean;
  readOnly: boolean;
  /** A combobox that takes typing. */
  editable: boolean;
  /** Its suggestions are optional. */
  search: boolean;
  /** A select whose native list is open, and would take the keys. */
  open: boolean;
  /** The input's type, or the tag. */
  type: string;
}

function within(element: Element, role: string): Element[] {
  return queryAll("input, [role]", element).filter(
    (e) => roles.roleOf(e) === role && (isRendered(e) || roles.labelsOf(e).some(isVisible)),
  );
}

function kindOf(element: Element): Kind | undefined {
  const role = roles.roleOf(element);
  if (role === "fileinput") return "file";
  if (element instanceof HTMLSelectElement) return "native";
  if (element instanceof HTMLInputElement && /date|time|month|week|color|range/.test(element.type)) return "native";
  if (role === "radio" || role === "menuitemradio" || role === "radiogroup") return "radio";
  if (roles.isCheckable(element) || element.hasAttribute("aria-pressed")) return "toggle";
  if (/^(combobox|listbox)$/.test(role) || element.getAttribute("aria-haspopup") === "listbox") return "choice";
  if (element instanceof HTMLTextAreaElement) return surfaceOf(element) === element ? "text" : "editor";
  if (element instanceof HTMLInputElement) return role === "button" ? undefined : "text";
  if (roles.isEditingHost(element) && role !== "group") return "editor";
  if (role === "slider" || role === "spinbutton") return "slider";
  if (role === "textbox" || role === "searchbox") return "editor";
  if (role !== "group" && element.localName !== "div") return undefined;
  if (within(element, "spinbutton").length > 1) return "segments";
  return within(element, "radio").length > 1 ? "radio" : undefined;
}

function comboboxIn(element: Element): Element | undefined {
  return [element, ...queryAll("[role]", element)].find((e) => e.getAttribute("role") === "combobox");
}

/** The combobox that is drawn for a hidden select, right after it. Setting the select would leave that as it was. */
function widgetOf(select: Element): Element | undefined {
  const next = select.localName === "select" && roles.isHiddenTwin(select) && select.nextElementSibling;
  if (!next) return undefined;
  // Where each widget comes before its select, the next one is another field's.
  const first = [...(select.parentElement?.children ?? [])].find((e) => roles.isHiddenTwin(e) || comboboxIn(e));
  const widget = first && roles.isHiddenTwin(first) && comboboxIn(next);
  return widget ? controlFor(widget) : undefined;
}

/** The control that a selector means: the element, its label's control, its editor, or the only one inside it. */
function controlFor(element: Element): Element | undefined {
  if (element instanceof HTMLLabelElement && element.control) return widgetOf(element.control) ?? element.control;
  const widget = widgetOf(element);
  if (widget) return widget;
  const editor =
    element instanceof HTMLElement &&
    element.isContentEditable &&
    !kindOf(element) &&
    closest(element, roles.isEditingHost);
  if (editor) return editor;
  const wrapper = roles.roleOf(element) === "combobox" && !roles.isField(element);
  if (kindOf(element) && !wrapper) return element;
  const inside = queryAll("input, textarea, select, [role], [contenteditable]", element).filter(
    (e) =>
      kindOf(e) &&
      (isRendered(e) || kindOf(e) === "file") &&
      !roles.isHiddenTwin(e) &&
      !e.matches("[aria-hidden=true], :not(input)[role=textbox][aria-readonly=true]"),
  );
  const outermost = inside.filter((e) => !inside.some((other) => other !== e && contains(other, e)));
  return outermost.length === 1 ? outermost[0] : wrapper ? element : undefined;
}

export function field(target: Element): Field | undefined {
  const element = controlFor(target);
  let kind = element && kindOf(element);
  if (!element || !kind) return undefined;
  if (kind === "text" && closest(element, (e) => roles.roleOf(e) === "combobox")) kind = "choice";
  const locked = element.hasAttribute("readonly") || element.getAttribute("aria-readonly") === "true";
  const typed =
    element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement || roles.isEditingHost(element);
  return {
    id: idOf(element),
    kind,
    name: roles.describe(element),
    secret: roles.isSecret(element),
    readOnly: locked && kind !== "choice",
    editable: typed && !locked && element.getAttribute("inputmode") !== "none",
    search: element.matches(
      "[type=search]:not([role=combobox] *), [enterkeyhint=search], [list], search *, [role=search] *",
    ),
    open: kind === "native" && CSS.supports("selector(:open)") && element.matches(":open"),
    type: element instanceof HTMLInputElement ? element.type : element.localName,
  };
}

/** Gives the element the keyboard. Returns what has it instead, if the page would not allow that. */
export function focus(element: Element, caret: "all" | "end" | "keep"): string {
  // An editable body is the active element even while nothing has the focus.
  const had = element.matches(":focus");
  if (!had && (element instanceof HTMLElement || element instanceof SVGElement)) element.focus({ preventScroll: true });
  const now = focused();
  if (!now || !contains(element, now)) return now ? roles.describe(now) : "nothing";
  if (caret === "keep" || (caret === "end" && had)) return "";
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else if (roles.isEditingHost(element)) getSelection()?.selectAllChildren(element);
  else return "";
  if (caret === "end") getSelection()?.modify("move", "forward", "documentboundary");
  return "";
}

export function held(element: Element): string {
  if (roles.isCheckable(element) || element.hasAttribute("aria-pressed")) return String(roles.isChecked(element));
  if (element instanceof HTMLInputElement && element.type === "range") return element.value;
  if (kindOf(element) === "slider") return element.getAttribute("aria-valuenow") ?? roles.valueIn(element);
  const drawnElsewhere =
    kindOf(element) === "editor" && !roles.isEditingHost(element) && surfaceOf(element) !== element;
  return roles.valueIn(drawnElsewhere ? surfaceOf(element) : element);
}

/** Chooses by exact label, then by value, then in any letter case. */
export function choose<T>(
  options: T[],
  wanted: string,
  label: (option: T) => string,
  value: (option: T) => string | null,
): T[] {
  const tests = [
    (o: T) => label(o) === wanted,
    (o: T) => value(o) === wanted,
    (o: T) => fold(label(o)) === fold(wanted),
    (o: T) => fold(value(o) ?? "\0") === fold(wanted),
  ];
  return tests.map((test) => options.filter(test)).find((found) => found.length > 0) ?? [];
}

export function noSuchOption(element: Element, wanted: string, labels: string[]): Refusal {
  const known = labels.length ? `Its options are ${quoteList(labels, 60)}.` : "It offers none.";
  return new Refusal(`${roles.describe(element)} has no option ${quote(wanted, 100)}. ${known}`);
}

/** The radio of the element's group that has this label or value. */
export function radio(element: Element, wanted: string): Element {
  let group = within(closest(element, (e) => within(e, "radio").length > 1) ?? element, "radio");
  if (element instanceof HTMLInputElement && element.name) {
    group = group.filter((e) => e instanceof HTMLInputElement && e.name === element.name && e.form === element.form);
  }
  const [found] = choose(group, wanted, roles.nameOf, (e) => e.getAttribute("value"));
  if (!found) throw noSuchOption(element, wanted, group.map(roles.nameOf));
  return found;
}

/** The parts of a date or time field, with their labels. */
export function segments(element: Element): { id: number; label: string }[] {
  return within(element, "spinbutton").map((part) => ({
    id: idOf(part),
    label: fold(part.getAttribute("aria-label") ?? roles.nameOf(part)),
  }));
}

const formats: Record<string, string> = {
  date: "2031-04-09",
  time: "14:30",
  "datetime-local": "2031-04-09T14:30",
  month: "2031-04",
  week: "2031-W15",
  color: "#ff8800",
  range: "5",
};

function twinOptions(select: Element, wanted: string, twins: HTMLOptionElement[]): Refusal {
  const values = twins.slice(0, 8).map((option) => {
    const group = option.closest("optgroup");
    return quote(option.value, 60) + (group ? ` in ${quote(group.label, 60)}` : "");
  });
  return new Refusal(
    `${roles.describe(select)} has ${twins.length} options ${quote(wanted, 100)}. Give the value of one: ${values.join(", ")}.`,
  );
}

function selectSetter(select: HTMLSelectElement, wanted: string): () => void {
  const options = [...select.options];
  const pick = (name: string) => {
    const found = choose(
      options,
      name,
      (o) => o.label,
      (o) => o.value,
    );
    const usable = found.filter((o) => !o.matches(":disabled") && !o.hidden);
    if (new Set(usable.map((o) => o.value)).size > 1) throw twinOptions(select, name, usable);
    return usable[0] ?? found[0];
  };
  const names =
    select.multiple && !pick(wanted)
      ? wanted
          .split(",")
          .map((name) => name.trim())
          .filter(Boolean)
      : [wanted];
  const chosen = names.map((name) => {
    const option = pick(name);
    if (!option)
      throw noSuchOption(
        select,
        name,
        options.map((o) => o.label),
      );
    if (option.matches(":disabled")) throw new Refusal(`The option ${quote(option.label, 100)} is disabled.`);
    return option;
  });
  return () => {
    if (select.multiple) for (const option of options) option.selected = chosen.includes(option);
    else select.selectedIndex = chosen[0]?.index ?? -1;
  };
}

function inputSetter(input: HTMLInputElement, wanted: string): () => void {
  const trial = document.createElement("input");
  for (const name of ["type", "min", "max", "step"]) trial.setAttribute(name, input.getAttribute(name) ?? "");
  const value = wanted.trim();
  trial.value = value;
  let fits = trial.value !== "" || value === "";
  if (input.type === "color") fits = CSS.supports("color", value);
  if (input.type === "range") fits = value !== "" && Number(trial.value) === Number(value);
  if (!fits) {
    const range = `numbers from ${input.min || 0} to ${input.max || 100} in steps of ${input.step || 1}`;
    const takes = input.type === "range" ? quote(range).slice(1, -1) : `a value like ${formats[input.type]}`;
    throw new Refusal(`${roles.describe(input)} cannot hold ${quote(wanted, 100)}. It takes ${takes}.`);
  }
  return () => {
    input.value = trial.value;
  };
}

let staged: { element: Element; set: () => void; seen: Set<string> } | undefined;

/**
 * Prepares a control that has a native chooser. The key that this returns makes the
 * browser fire trusted events, and the wanted value is put in before the page sees them.
 */
export function stage(element: HTMLInputElement | HTMLSelectElement, wanted: string): { key: string; value: string } {
  const set = element instanceof HTMLSelectElement ? selectSetter(element, wanted) : inputSetter(element, wanted);
  const seen = new Set<string>();
  const before = held(element);
  set();
  const value = held(element);
  if (value === before) return { key: "", value };
  staged = { element, set, seen };
  interceptEdits((event) => {
    if (event instanceof KeyboardEvent) return event.stopImmediatePropagation();
    set();
    seen.add(event.type);
    // A change event does not leave a shadow root, so its input event has to vouch for it.
    if (element.getRootNode() !== document) seen.add("change");
  });
  if (element instanceof HTMLSelectElement)
    return {
      key:
        element.selectedIndex > 0 && [...element.options].slice(0, element.selectedIndex).some((o) => !o.disabled)
          ? "ArrowUp"
          : "ArrowDown",
      value,
    };
  return {
    key: element.type === "range" && element.valueAsNumber > Number(element.min) ? "ArrowDown" : "ArrowUp",
    value,
  };
}

/** No key changes a colour or empties a date, so the events that did not come are sent from here. */
export function commit(): void {
  interceptEdits(undefined);
  if (!staged) return;
  const { element, set, seen } = staged;
  staged = undefined;
  if (seen.size === 0) set();
  for (const type of ["input", "change"]) {
    if (!seen.has(type)) element.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  }
}
