// What has changed on the page since the agent last saw it.
// A small page is outlined anew. On a large one, only the action's surroundings and what was mutated are.

import { areasOf, nearby, touchedBy } from "./areas";
import { newBearings } from "./bearings";
import { compare, word } from "./difference";
import { doubtHosts } from "./hosts";
import { activity, mostRecords } from "./mutations";
import { type Line, outline } from "./outline";
import { announcedAgain, cameAndWent, lookSoon, sightingsSoFar } from "./passing";
import { childrenOf, closest, eachChild, exceeds, isLarge, parentOf, queryAll, topElement } from "./tree";

export interface Changes {
  lines: string[];
  /** The DOM changed, whether or not its text and controls did. */
  mutated: boolean;
  /** The harness names this in its next call if it has told the agent. Until then, nothing counts as seen. */
  draft: number;
  /** The account includes this many. */
  stirs: number;
}

/** The last outline in its order, while the page is small. */
let whole: Line[] | undefined;
/** The last outline by element, so that a part of a large page can be compared by itself. */
let byOwner: WeakMap<Element, Line[]> | undefined;
/** How a small page stood at its last outline. */
let standing: string | undefined;
let target: Element | undefined;
let written = false;
let draft = { number: 0, keep() {} };

function seenIn(owner: Element): Line[] {
  return byOwner?.get(owner) ?? [];
}

/** Cheap to take, and different after nearly anything that changes an outline. A script sets a value with no event. */
function fingerprint(): string {
  const fields = queryAll("input, textarea, select") as HTMLInputElement[];
  return JSON.stringify([activity.stirs, fields.map((field) => [field.value.slice(0, 400), field.checked])]);
}

function file(lines: Line[]): void {
  for (const line of lines) {
    if (!line.owner) continue;
    const filed = byOwner?.get(line.owner);
    if (filed) filed.push(line);
    else byOwner?.set(line.owner, [line]);
  }
}

/** Returns what makes an outline of the page, as it is now, the one that the agent has seen. */
function asSeen(lines: Line[]): () => void {
  const now = isLarge() ? undefined : fingerprint();
  return () => {
    [whole, standing] = [now ? lines.filter((line) => line.owner) : undefined, now];
    byOwner = new WeakMap();
    file(lines);
  };
}

/** Returns what forgets all that has happened so far. */
function asTold(): () => void {
  const [records, count] = [activity.records.length, activity.count];
  return () => {
    // Records that overflowed since are lost, so the full list stays and stands for them.
    if (activity.records.length < mostRecords || count === activity.count) activity.records.splice(0, records);
  };
}

export function remember(lines: Line[]): void {
  draft.keep = () => {};
  asSeen(lines)();
  asTold()();
}

/** Called before input lands on element. */
export function attendTo(element: Element, writes: boolean): void {
  [target, written] = [element, writes];
}

export function noteMutations(records: MutationRecord[]): void {
  if (byOwner) lookSoon(records, seenIn);
}

interface Comparison {
  before: Line[];
  after: Line[];
  keep: () => void;
}

/** The largest element around the action's target that is still small. */
function surroundings(): Element | undefined {
  const isOutermost = (e: Element) => e === topElement() || exceeds(parentOf(e) ?? document, nearby);
  const around = target?.isConnected ? closest(target, isOutermost) : undefined;
  return around && !exceeds(around, nearby) ? around : undefined;
}

function mutatedAreas(): Element[] {
  const touched = new Set(activity.records.flatMap((record) => [...touchedBy(record)]));
  const around = surroundings();
  if (around) touched.add(around);
  return areasOf(touched);
}

function compareMutations(top: Element): Comparison {
  const areas = activity.records.length < mostRecords ? mutatedAreas() : [top];
  const before: Line[] = [];
  const outdated = new Set<Element>();
  const takeSeen = (node: Node, into: Line[]) => {
    if (!(node instanceof Element) || outdated.has(node)) return;
    outdated.add(node);
    for (const line of seenIn(node)) into.push(line);
    eachChild(node, childrenOf, (child) => takeSeen(child, into));
  };
  for (const { removedNodes } of activity.records) {
    // What was only moved is forgotten, so that it shows as added in its new place.
    for (const node of removedNodes) takeSeen(node, node.isConnected ? [] : before);
  }
  for (const area of areas) takeSeen(area, before);
  const after = areas.flatMap((area) => outline(area, { inPlace: true }));
  const keep = () => {
    for (const element of outdated) byOwner?.delete(element);
    file(after);
  };
  return { before, after, keep: isLarge() ? keep : asSeen(outline(top)) };
}

function comparison(allIsNew: boolean): Comparison {
  const top = topElement();
  if (!top) return { before: [], after: [], keep() {} };
  if (byOwner && !whole) return compareMutations(top);
  const after = outline(top);
  return { before: whole ?? (allIsNew ? [] : after), after, keep: asSeen(after) };
}

/** A document that the agent has not seen is reported whole, unless an action is about to begin on it. */
export function changes(bytes: number, when: "before" | "after" | "late"): Changes {
  const afterAction = when === "after";
  const { before, after, keep } = comparison(when !== "before");
  const lines = word(compare(before, after, whole !== undefined, afterAction && written ? target : undefined), bytes);
  // Attaching a closed root is no mutation.
  if (afterAction && lines.length === 0 && !written) doubtHosts(surroundings());
  const changed = lines.length > 0;
  lines.push(...cameAndWent(before, after, changed, seenIn));
  if (afterAction && !changed) lines.push(...announcedAgain(activity.records));
  if (afterAction) lines.push(...newBearings(changed));
  const [forget, forgetSightings] = [asTold(), sightingsSoFar()];
  draft = {
    number: draft.number + 1,
    keep() {
      keep();
      forget();
      forgetSightings();
      [target, written] = [undefined, false];
    },
  };
  const { records, stirs } = activity;
  return {
    lines: innerWidth > 1 ? lines : [],
    mutated: records.length > 0 || target?.localName === "canvas",
    draft: draft.number,
    stirs,
  };
}

export function keepDraft(number: number): void {
  if (number !== draft.number) return;
  draft.keep();
  draft.keep = () => {};
}

/** Makes the page as it is now what an action is compared with, and returns what the agent had not seen of it. */
export function catchUp(bytes: number): Changes | undefined {
  [target, written] = [undefined, false];
  if (whole && standing === fingerprint()) return undefined;
  const unseen = changes(bytes, "before");
  keepDraft(unseen.draft);
  return unseen;
}

export function wasWritten(): boolean {
  return written;
}
