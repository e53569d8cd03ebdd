// Elements are known to the harness by number. It turns each marker into a ref such as @e12.

/** A failure that is worded for the agent. */
export class Refusal extends Error {}

/** The element is no longer in the document. */
export class Gone extends Error {}

const ids = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
const collected = new FinalizationRegistry<number>((id) => elements.delete(id));
let lastId = 0;
let documentNumber = 0;

export function setDocumentNumber(assigned: number): void {
  documentNumber = assigned;
}

export function idOf(element: Element): number {
  let id = ids.get(element);
  if (id === undefined) {
    id = ++lastId;
    ids.set(element, id);
    elements.set(id, new WeakRef(element));
    collected.register(element, id);
  }
  return id;
}

export function elementOf(id: number): Element {
  const element = elements.get(id)?.deref();
  if (!element?.isConnected) throw new Gone();
  return element;
}

/** Quoting escapes these control characters, so a page cannot write a marker. */
export function marker(element: Element): string {
  return `\x01${documentNumber}.${idOf(element)}\x02`;
}

export function markerIn(line: string): string | undefined {
  const start = line.indexOf("\x01");
  return start < 0 ? undefined : line.slice(start, line.indexOf("\x02", start) + 1);
}

const frameIds = new WeakMap<Element, string>();
const owners = new Map<string, WeakRef<Element>>();

export function setOwner(frameId: string, owner: Element): void {
  frameIds.set(owner, frameId);
  owners.set(frameId, new WeakRef(owner));
}

export function frameIn(owner: Element): string | undefined {
  return frameIds.get(owner);
}

export function ownerOf(frameId: string): Element {
  const owner = owners.get(frameId)?.deref();
  if (!owner?.isConnected) throw new Gone();
  return owner;
}
