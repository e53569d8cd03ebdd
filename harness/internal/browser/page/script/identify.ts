// Names an element for the picker.

import { marker } from "./refs";
import { nameOf } from "./roles";
import { queryAll } from "./tree";
import { clip } from "./words";

export interface Identity {
  css: string;
  ref: string;
  tag: string;
  text: string;
}

function stepFor(element: Element, positional: boolean): string {
  const id = element.getAttribute("id");
  const testId = element.getAttribute("data-testid");
  const classes = [...element.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`);
  let step = CSS.escape(element.localName) + classes.join("");
  if (testId) step = `[data-testid="${CSS.escape(testId)}"]`;
  if (id) step = `#${CSS.escape(id)}`;
  const siblings = [...(element.parentNode?.childNodes ?? [])].filter((node) => node instanceof Element);
  const hasTwin = siblings.some((other) => other !== element && other.matches(step));
  return positional && hasTwin ? `${step}:nth-child(${siblings.indexOf(element) + 1})` : step;
}

/** The shortest path that is unique. It crosses a shadow root with a space, as our selectors may. */
function cssPath(element: Element): string {
  let path = stepFor(element, true);
  let top = element;
  while (queryAll(path).length > 1 && top.parentElement) {
    top = top.parentElement;
    path = `${stepFor(top, true)} > ${path}`;
  }
  const root = element.getRootNode();
  return root instanceof ShadowRoot && queryAll(path).length > 1 ? `${cssPath(root.host)} ${path}` : path;
}

export function identify(element: Element): Identity {
  return {
    css: cssPath(element),
    ref: marker(element),
    tag: element.localName,
    text: clip(nameOf(element), 200),
  };
}
