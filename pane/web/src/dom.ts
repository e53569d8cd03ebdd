type Child = Node | string;
type Attributes = Record<string, string>;

/** Builds an element. Strings become text nodes, so nothing from a page is ever parsed as markup. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function button(attributes: Attributes, press: () => void, ...children: Child[]): HTMLButtonElement {
  const element = el("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", press);
  return element;
}

export function toggleSwitch(label: string, change: (on: boolean) => void): HTMLInputElement {
  const input = el("input", { type: "checkbox", role: "switch", class: "switch", "aria-label": label });
  input.addEventListener("click", (event) => {
    // The switch shows the harness's state, which comes back once the change is made.
    event.preventDefault();
    change(input.checked);
  });
  return input;
}

export function onSubmit(form: HTMLFormElement, submit: () => void): HTMLFormElement {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return form;
}

export function onEscape(element: HTMLElement, dismiss: () => void): void {
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    dismiss();
  });
}

/** Calls draw only for a value that differs from the last, so that focus and clicks survive other changes. */
export function whenChanged<Value>(draw: (value: Value) => void): (value: Value) => void {
  let last: string | undefined = "unset";
  return (value) => {
    const next = JSON.stringify(value);
    if (next === last) return;
    last = next;
    draw(value);
  };
}

/** Replaces a list's children, and keeps the keyboard on the control with the same data-key. */
export function redraw(parent: HTMLElement, children: Child[]): void {
  const focused = parent.querySelector<HTMLElement>(":focus")?.dataset.key;
  parent.replaceChildren(...children);
  if (focused) parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(focused)}"]`)?.focus();
}

export function formatBytes(bytes: number): string {
  const [unit, size] = bytes < 1e6 ? ["kilobyte", 1e3] : ["megabyte", 1e6];
  return (bytes / size).toLocaleString("en", { style: "unit", unit, maximumFractionDigits: 1 });
}
