// The document as it is rendered: through slots and shadow roots, closed ones too.

import { boxOfArea, drawnAs } from "./maps";

export type Root = Document | ShadowRoot;
export type Point = { x: number; y: number };

/** Above this many elements, nothing walks the whole document unless it was asked for. */
const largeDocument = 1500;

const closedRoots = new WeakMap<Element, ShadowRoot>();
const knownRoots = new Set<ShadowRoot>();
let onNewRoot: (root: ShadowRoot) => void = () => {};

export function watchRoots(handle: (root: ShadowRoot) => void): void {
  onNewRoot = handle;
}

export function adoptClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
  shadowOf(root.host);
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  const root = element.shadowRoot ?? closedRoots.get(element);
  if (root && !knownRoots.has(root)) {
    knownRoots.add(root);
    onNewRoot(root);
  }
  return root;
}

/** The document and the shadow roots that have been met in it. */
export function roots(): Root[] {
  for (const root of knownRoots) if (!root.isConnected) knownRoots.delete(root);
  return [document, ...knownRoots];
}

export function queryAll(selector: string, within?: Element): Element[] {
  const found = roots().flatMap((root) => [...root.querySelectorAll(selector)]);
  return within ? found.filter((element) => element !== within && contains(within, element)) : found;
}

export function exceeds(root: Element | Document, elements: number): boolean {
  return root.getElementsByTagName("*").item(elements) !== null;
}

export function isLarge(): boolean {
  return exceeds(document, largeDocument);
}

export function childrenOf(element: Element): Node[] {
  const nodes = element.localName === "slot" && element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (nodes.length > 0) return nodes;
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) nodes.push(child);
  return nodes;
}

/** The HTML parser nests no deeper than 512. What a script nests beyond that is read as text, to spare the stack. */
const deepest = 520;
let depth = 0;

export function eachChild(element: Element, list: (element: Element) => Node[], visit: (child: Node) => void): void {
  depth++;
  try {
    if (depth > deepest) visit(new Text(element.textContent ?? ""));
    else for (const child of list(element)) visit(child);
  } finally {
    depth--;
  }
}

export function parentOf(node: Node): Element | undefined {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return undefined;
  // assignedSlot is null for a closed root, even here.
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

export function closest(node: Node, test: (element: Element) => boolean): Element | undefined {
  let element = node instanceof Element ? node : parentOf(node);
  while (element && !test(element)) element = parentOf(element);
  return element;
}

export function contains(outer: Element, inner: Node): boolean {
  return outer.contains(inner) || closest(inner, (element) => element === outer) !== undefined;
}

export function elementAt({ x, y }: Point): Element | undefined {
  let element = document.elementFromPoint(x, y) ?? undefined;
  while (element) {
    const root = shadowOf(element);
    const inner = root?.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== root) break;
    element = inner;
  }
  return element;
}

export function focused(): Element | undefined {
  let element = document.activeElement ?? undefined;
  for (let inner: Element | null | undefined = element; inner; inner = shadowOf(inner)?.activeElement) element = inner;
  return element;
}

/** The elements that an attribute such as aria-labelledby names. */
export function referenced(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute)?.trim().split(/\s+/) ?? [];
  return ids.flatMap((id) => (element.getRootNode() as Root).getElementById?.(id) ?? []);
}

export function isRendered(element: Element): boolean {
  if (drawnAs(element).checkVisibility({ visibilityProperty: true })) return true;
  return getComputedStyle(element).display === "contents" && boxesOf(element).length > 0;
}

/** The areas that an element takes up, or failing those its content's. */
export function boxesOf(element: Element): DOMRect[] {
  if (drawnAs(element) !== element) return [boxOfArea(element as HTMLAreaElement)];
  const sized = (boxes: DOMRectList) => [...boxes].filter((box) => box.width > 0 && box.height > 0);
  const own = sized(element.getClientRects());
  if (own.length) return own;
  const content = new Range();
  content.selectNodeContents(shadowOf(element) ?? element);
  return sized(content.getClientRects());
}

export function isVisible(element: Element): boolean {
  return innerWidth > 0 && isRendered(element) && boxesOf(element).length > 0;
}

export function topElement(): Element | undefined {
  return document.body ?? document.documentElement ?? undefined;
}
