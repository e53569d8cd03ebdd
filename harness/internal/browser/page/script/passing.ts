// Catches what the page shows only for a moment, such as a toast, which two outlines would both miss.

import { areasOf, nearby, touchedBy } from "./areas";
import { type Line, outline } from "./outline";
import { after } from "./tasks";
import { closest, exceeds } from "./tree";
import { clip, quote } from "./words";

export interface Sighting {
  owner: Element;
  /** It floats over the page or is announced, so it is news whatever else has changed. */
  notice: boolean;
}

/** Nobody sees what is gone sooner. */
const momentMs = 30;
/** These bound what a page that never rests pays between two reports. */
const [mostTouched, mostLooks, mostSightings] = [12, 2000, 40];

const announcing = "[aria-live=polite], [aria-live=assertive], [role=alert], [role=status], output";

const touched = new Set<Node>();
const sightings = new Map<string, Sighting>();
let looks = 0;

/** A line's role and its text or name, without a value, a state or a ref. */
function gistOf({ words }: Line): string {
  return /^(?:\* )?([\w ]*"(?:[^"\\]|\\.)*")/.exec(words)?.[1] ?? "";
}

function isNotice(element: Element): boolean {
  if (element.matches(announcing)) return true;
  return getComputedStyle(element).position === "fixed" && (element.textContent?.length ?? 0) < 300;
}

function look(isKnown: (owner: Element, gist: string) => boolean): void {
  const areas = areasOf(touched).filter((area) => !exceeds(area, nearby));
  touched.clear();
  for (const line of areas.flatMap((area) => outline(area, { inPlace: true }))) {
    const [gist, { owner }] = [gistOf(line), line];
    if (!gist || !owner || gist.startsWith("option ") || isKnown(owner, gist)) continue;
    sightings.set(gist, { owner, notice: closest(owner, isNotice) !== undefined });
    if (sightings.size <= mostSightings) continue;
    const all = [...sightings];
    sightings.delete((all.find(([, { notice }]) => !notice) ?? all[0])?.[0] ?? "");
  }
}

/** The lines that the agent has been told of, by their element. */
type Known = (owner: Element) => Line[];

function holds(lines: Line[], gist: string): boolean {
  return lines.some((line) => gistOf(line) === gist);
}

export function lookSoon(records: MutationRecord[], known: Known): void {
  if (looks > mostLooks) return;
  const due = touched.size > 0;
  for (const record of records.slice(-mostTouched)) {
    for (const node of [...touchedBy(record)].slice(0, mostTouched - touched.size)) touched.add(node);
  }
  if (due || touched.size === 0) return;
  looks++;
  after(momentMs, () => look((owner, gist) => holds(known(owner), gist)));
}

/** Words what came and went. Where the page has changed for good, the steps on the way there are no news. */
export function cameAndWent(before: Line[], now: Line[], changed: boolean, known: Known): string[] {
  if (sightings.size === 0) return [];
  const lasting = new Set([...before, ...now].map(gistOf));
  const stillShowing = new Set(now.map((line) => line.owner));
  return [...sightings]
    .filter(([gist, { owner }]) => !lasting.has(gist) && !holds(known(owner), gist))
    .filter(([, { owner, notice }]) => !changed || (notice && !stillShowing.has(owner)))
    .slice(-3)
    .map(([gist]) => `(Shown for a moment: ${gist.length > 200 ? `${clip(gist, 200)}"` : gist})`);
}

/** Words the alert that was written anew with the text that it had, as after a second wrong password. */
export function announcedAgain(records: MutationRecord[]): string[] {
  const written = records
    .slice(-mostTouched)
    .flatMap(({ type, target, addedNodes }) => (type === "characterData" ? [target] : [...addedNodes]));
  const regions = new Set(
    written.flatMap((node) => (node.isConnected && closest(node, (e) => e.matches(announcing))) || []),
  );
  const lines = [...regions]
    .filter((region) => !exceeds(region, 10))
    .flatMap((region) => outline(region, { inPlace: true }));
  return lines.flatMap(({ text }) => (text ? `(Shown again: ${quote(text, 200)})` : [])).slice(0, 2);
}

/** Returns what forgets the sightings so far. */
export function sightingsSoFar(): () => void {
  const gists = [...sightings.keys()];
  return () => {
    for (const gist of gists) sightings.delete(gist);
    looks = 0;
  };
}
