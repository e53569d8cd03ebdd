// What an element is, what it is called and what state it is in.

import { childrenAndGenerated } from "./generated";
import { duringOneWalk } from "./memo";
import { frameIn } from "./refs";
import { closest, eachChild, isRendered, type Root, referenced } from "./tree";
import { quote, quoteList, squeeze, token } from "./words";

const controlRoles = new Set(
  `button link checkbox radio switch textbox searchbox combobox slider spinbutton option tab
   menuitem menuitemcheckbox menuitemradio treeitem fileinput`.split(/\s+/),
);
const checkableRoles = /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/;

const inputRoles = new Map(
  Object.entries({
    button: "button",
    submit: "button",
    reset: "button",
    image: "button",
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    number: "spinbutton",
    search: "searchbox",
    file: "fileinput",
  }),
);
const tagRoles = new Map(
  Object.entries({
    button: "button",
    summary: "button",
    textarea: "textbox",
    select: "combobox",
    dialog: "dialog",
    fieldset: "group",
    form: "form",
    section: "region",
    tr: "row",
    li: "listitem",
    img: "img",
    progress: "progressbar",
    meter: "meter",
    iframe: "iframe",
    frame: "iframe",
    canvas: "canvas",
    video: "video",
    audio: "audio",
  }),
);

export function roleOf(element: Element): string {
  const tag = element.localName;
  if (element.hasAttributes()) {
    const stated = /[a-z]+/.exec(element.getAttribute("role")?.toLowerCase() ?? "")?.[0];
    const overrides = stated && (isField(element) ? isControlRole(stated) : !/^(none|presentation)$/.test(stated));
    if (overrides) return stated;
    if (element.hasAttribute("href") && (tag === "a" || tag === "area")) return "link";
    if (element.hasAttribute("contenteditable") && isEditingHost(element)) return "textbox";
  }
  if (tag === "input") return inputRoles.get((element as HTMLInputElement).type) ?? "textbox";
  if (tag.length === 2 && /^h[1-6]$/.test(tag)) return "heading";
  if ((tag === "object" || tag === "embed") && frameIn(element)) return "iframe";
  return tagRoles.get(tag) ?? "";
}

export function isEditingHost(element: Element): boolean {
  return element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

export function isControlRole(role: string): boolean {
  return controlRoles.has(role);
}

export function isControl(element: Element): boolean {
  return isControlRole(roleOf(element));
}

export function isCheckable(element: Element): boolean {
  return checkableRoles.test(roleOf(element));
}

export function isField(element: Element): element is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement {
  return element.localName === "input" || element.localName === "textarea" || element.localName === "select";
}

// A password stays one after "show password" has made its field plain text.
const passwords = new WeakSet<Element>();

export function isSecret(element: Element): boolean {
  if (!(element instanceof HTMLInputElement)) return false;
  if (element.type === "password") passwords.add(element);
  if (passwords.has(element)) return true;
  return (
    /^(text|tel)$/.test(element.type) &&
    (/password/i.test(element.autocomplete + element.name) ||
      /password\W*$/i.test(statedName(element) || hintedName(element)) ||
      /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security")))
  );
}

/** A widget may keep a native control that no person can reach, for the form's sake. */
export function isHiddenTwin(element: Element): boolean {
  if (!isField(element) || element.getAttribute("tabindex") !== "-1" || roleOf(element) === "fileinput") return false;
  if (element.getAttribute("aria-hidden") === "true") return true;
  return (
    element.localName === "select" &&
    /^(rect|inset)/.test(`${getComputedStyle(element).clip} ${getComputedStyle(element).clipPath}`.replace("auto ", ""))
  );
}

export function isDisabled(element: Element): boolean {
  const disabled = (e: Element) =>
    e.getAttribute("aria-disabled") === "true" || (isControl(e) && e.matches(":disabled"));
  return closest(element, disabled) !== undefined;
}

export function isChecked(element: Element): boolean {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) return element.checked;
  return (element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed")) === "true";
}

// Each field's own `labels` searches the whole document, which is quadratic in a large form.
const labelsIn = duringOneWalk((root: Root) =>
  Map.groupBy(root.querySelectorAll("label"), (label): Element => label.control ?? label),
);

export function labelsOf(element: Element): HTMLLabelElement[] {
  if (!("labels" in element) && !element.localName.includes("-")) return [];
  return labelsIn(element.getRootNode() as Root).get(element) ?? [];
}

/** The words in an element, as a screen reader would give them. */
export function spokenText(start: Element): string {
  let text = "";
  const hiddenCounts = !isRendered(start);
  const visit = (node: Node) => {
    if (text.length > 1000) return;
    if (node instanceof Text) text += node.data.slice(0, 1000);
    if (!(node instanceof Element) || isField(node) || /^(script|style)$/.test(node.localName)) return;
    const { display } = getComputedStyle(node);
    if (node.getAttribute("aria-hidden") === "true" || (display === "none" && !hiddenCounts)) return;
    const stated = node.getAttribute("aria-label") ?? node.getAttribute("alt");
    const gap = display === "inline" && !stated && node.localName !== "br" ? "" : " ";
    text += gap;
    if (stated) text += stated;
    else eachChild(node, childrenAndGenerated, visit);
    text += gap;
  };
  eachChild(start, childrenAndGenerated, visit);
  return squeeze(text);
}

/** The name that the author gave, apart from the element's own content. */
export function statedName(element: Element): string {
  if (element.hasAttribute("aria-labelledby")) {
    const parts = referenced(element, "aria-labelledby").map((e) => e.getAttribute("aria-label") ?? spokenText(e));
    if (parts.join("")) return squeeze(parts.join(" "));
  }
  const stated = squeeze(element.getAttribute("aria-label") ?? element.getAttribute("alt") ?? "");
  if (stated) return stated;
  if (element instanceof HTMLFieldSetElement) {
    const legend = element.querySelector(":scope > legend");
    return legend ? spokenText(legend) : "";
  }
  const labelled = squeeze(labelsOf(element).map(spokenText).join(" "));
  if (labelled || !(element instanceof HTMLInputElement) || roleOf(element) !== "button") return labelled;
  return element.value || (element.type === "reset" ? "Reset" : "Submit");
}

export function hintedName(element: Element): string {
  const hint = ["placeholder", "aria-placeholder", "title"].map((name) => element.getAttribute(name)).find(Boolean);
  return squeeze(hint ?? "");
}

export function takesValue(element: Element, role: string): boolean {
  return isField(element) || /^(textbox|searchbox|combobox|slider|spinbutton|progressbar|meter)$/.test(role);
}

export function nameOf(element: Element): string {
  const fromContent = () => (takesValue(element, roleOf(element)) ? "" : spokenText(element));
  return statedName(element) || fromContent() || hintedName(element);
}

/** The tag with its id or classes, for an element that has no name. */
export function tagOf(element: Element): string {
  const id = element.getAttribute("id");
  const classes = [...element.classList].slice(0, 2).map((name) => `.${token(name)}`);
  return token(element.localName) + (id ? `#${token(id)}` : classes.join(""));
}

/** Something to tell nameless controls apart by, such as the icon in a button. */
export function clueOf(element: Element): string {
  const own = ["data-testid", "name", "id", "href"].map((name) => element.getAttribute(name) ?? "");
  const symbol = element.querySelector("use")?.href.baseVal.split("#").at(-1);
  // An icon's longest class is the one that tells it from the rest of its set.
  const classes = [...(element.querySelector("[class]") ?? element).classList].sort((a, b) => b.length - a.length);
  const clue = [...own, symbol, classes[0]].find((words) => words && !/^\s*(#?$|javascript:)/i.test(words));
  return clue ? ` (${token(squeeze(clue))})` : "";
}

export function describe(element: Element): string {
  const role = roleOf(element);
  const name = nameOf(element);
  if (isControlRole(role)) return name ? `${role} ${quote(name, 60)}` : role + clueOf(element);
  return name ? `${tagOf(element)} ${quote(name, 60)}` : tagOf(element);
}

export function valueIn(element: Element): string {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map((file) => file.name).join(", ");
  if (isField(element)) return element.value;
  const stated = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  if (stated !== null) return stated;
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  return element instanceof HTMLElement ? element.innerText.replace(/^\s*\n/, "").trimEnd() : "";
}

function valueWords(element: Element, role: string, mostOptions: number): string {
  const value = role === "button" || checkableRoles.test(role) ? "" : valueIn(element);
  let words = "";
  if (value) words = isSecret(element) ? " =***" : ` =${quote(value, 300)}`;
  if (value.length > 300) words += ` (${value.length} characters)`;
  if (element instanceof HTMLSelectElement) {
    const labels = [...element.options].map((option) => option.label);
    words += `${element.multiple ? " multiple" : ""} of ${quoteList(labels, mostOptions)}`;
  }
  if (role === "slider") {
    const bound = (name: string, usual: string) =>
      element.getAttribute(`aria-value${name}`) ?? element.getAttribute(name) ?? usual;
    words += ` ${Number(bound("min", "0"))}..${Number(bound("max", "100"))}`;
  }
  if (element instanceof HTMLInputElement && /date|time|month|week|color/.test(element.type))
    words += ` ${element.type}`;
  return words;
}

const ariaStates = [
  "checked",
  "pressed",
  "selected",
  "expanded",
  "current",
  "required",
  "readonly",
  "disabled",
  "busy",
];

/** The value and the states, each after a space. */
export function stateOf(element: Element, role: string, mostOptions = 8): string {
  const states = new Set<string>();
  for (const attribute of element.getAttributeNames()) {
    const name = attribute.startsWith("aria-") ? attribute.slice(5) : "";
    const value = name && element.getAttribute(attribute);
    if (!value || !ariaStates.includes(name)) continue;
    if (value !== "false") states.add(value === "mixed" ? value : name);
    else if (name === "expanded") states.add("collapsed");
  }
  if (role !== "link" && element.matches(":disabled")) states.add("disabled");
  if (element.localName === "summary")
    states.add(element.parentElement?.hasAttribute("open") ? "expanded" : "collapsed");
  let invalid = element.getAttribute("aria-invalid") === "true" ? " invalid" : "";
  if (isField(element)) {
    if (element.matches(":checked")) states.add("checked");
    if (element.matches("[type=checkbox]:indeterminate")) states.add("mixed");
    if (element.required) states.add("required");
    if (element.hasAttribute("readonly")) states.add("readonly");
    if (element.matches(":user-invalid, :out-of-range")) invalid = ` invalid: ${quote(element.validationMessage, 200)}`;
  }
  const value = takesValue(element, role) ? valueWords(element, role, mostOptions) : "";
  return value + [...states].map((state) => ` ${state}`).join("") + invalid;
}
