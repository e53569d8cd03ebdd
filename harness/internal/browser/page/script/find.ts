// Selectors: CSS, text= and label=, through every shadow root of this document.

import { surfaceOf } from "./aim";
import { generatedText, generating } from "./generated";
import { doubtHosts, scan } from "./hosts";
import { activity } from "./mutations";
import { idOf, marker, Refusal } from "./refs";
import * as roles from "./roles";
import { isInSight } from "./sight";
import { closest, contains, isLarge, isVisible, parentOf, queryAll, roots, shadowOf } from "./tree";
import { fold, quote, squeeze } from "./words";

export interface Query {
  kind: "css" | "text" | "label";
  value: string;
}

export interface Match {
  id: number;
  /** The element and its ref, for a list of choices. */
  line: string;
  /** Lower is better: exact before partial, a control before plain text. */
  rank: number;
  visible: boolean;
}

type Ranked = [Element, number];

const mostMatches = 8;
/** Each look walks up the tree, so it is spared where there are too many matches for it to settle anything. */
const mostLooks = 200;
let scannedAt = -1;

/** Splits at the spaces that are descendant combinators. */
function compounds(selector: string): string[] {
  const parts = selector.replace(/\s*([>+~,])\s*/g, "$1").match(/(?:\\.|\[[^\]]*\]|\([^)]*\)|[^\s[(])+/g) ?? [];
  return parts.some((part) => part.includes(",")) ? [] : parts;
}

function byCss(selector: string): Ranked[] {
  let found: Element[];
  try {
    found = queryAll(selector);
  } catch {
    throw new Refusal(
      `${quote(selector, 200)} is not a valid selector. Use CSS, a ref from browser_snapshot, text=…, label=… or xy=120,300.`,
    );
  }
  const parts = found.length === 0 && roots().length > 1 ? compounds(selector) : [];
  if (parts.length > 1) {
    found = parts
      .map((part) => queryAll(part))
      .reduce((outer, inner) => {
        const ancestors = new Set(outer);
        return inner.filter((element) => closest(element, (e) => e !== element && ancestors.has(e)));
      });
  }
  return found.map((element) => [element, 0]);
}

/** The innermost elements whose text holds the words, in any letter case and spacing. */
function holding(words: string): Element[] {
  const escaped = words
    .split(" ")
    .map((word) => word.replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`));
  const pattern = new RegExp(escaped.join("\\s*"), "iu");
  const found: Element[] = [];
  const descend = (parent: Element | ShadowRoot): boolean => {
    if (parent instanceof Element && /^(script|style|noscript|head|textarea)$/.test(parent.localName))
      return pattern.test(parent.textContent ?? "");
    if (!pattern.test(parent.textContent ?? "")) return false;
    let inChild = false;
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling)
      inChild = descend(child) || inChild;
    const ownText = () => [...parent.childNodes].some((node) => node instanceof Text && pattern.test(node.data));
    if (!inChild || ownText()) found.push(parent instanceof ShadowRoot ? parent.host : parent);
    return true;
  };
  for (const root of roots()) {
    const top = root instanceof Document ? root.documentElement : root;
    if (top) descend(top);
  }
  return found;
}

function byText(text: string): Ranked[] {
  const wanted = fold(text);
  const ranks = new Map<Element, number>();
  const offer = (element: Element, rank: number) => ranks.set(element, Math.min(rank, ranks.get(element) ?? rank));
  for (const element of holding(squeeze(text))) {
    const own = squeeze(
      (shadowOf(element) && !element.textContent ? shadowOf(element) : element)?.textContent?.slice(0, 2000) ?? "",
    );
    const control = closest(element, roles.isControl);
    const exactness = own === squeeze(text) ? 0 : fold(own) === wanted ? 2 : 5;
    const lifted = control && isVisible(element) && !roles.takesValue(control, roles.roleOf(control));
    offer(lifted ? control : element, exactness + (control ? 0 : 1));
  }
  for (const element of queryAll(
    "input[type=submit], input[type=button], input[type=reset], [aria-label], img[alt], area[alt]",
  )) {
    if (fold(roles.statedName(element)) === wanted)
      offer(element, element.localName === "input" && roles.roleOf(element) === "button" ? 0 : 4);
  }
  for (const element of ranks.size ? [] : roots().flatMap((root) => [...generating(root)])) {
    const [before, after] = [generatedText(element, "::before"), generatedText(element, "::after")];
    if ((before || after) && fold(before + element.textContent?.slice(0, 200) + after).includes(wanted))
      offer(closest(element, roles.isControl) ?? element, 6);
  }
  return [...ranks];
}

function byLabel(label: string): Ranked[] {
  const bare = (name: string) => fold(name).replace(/[\s:*]+$/, "");
  const wanted = bare(label);
  const labelled = queryAll(
    "input:not([type=hidden]), textarea, select, button, fieldset, [contenteditable], [role], [aria-label], [aria-labelledby], [title]",
  );
  const found = labelled.flatMap((element): Ranked[] => {
    const [name, hint] = [bare(roles.statedName(element)), bare(roles.hintedName(element))];
    const exactness = [name === wanted, hint === wanted, name.includes(wanted), hint.includes(wanted)].indexOf(true);
    const kind = roles.takesValue(element, roles.roleOf(element)) ? 0 : roles.isControl(element) ? 1 : 2;
    return exactness < 0 ? [] : [[element, 3 * exactness + kind]];
  });
  if (found.length) return found;
  // A label that is tied to nothing still names the one control beside it.
  return holding(squeeze(label)).flatMap((element): Ranked[] => {
    const beside = [...(parentOf(element)?.querySelectorAll("*") ?? [])].filter(
      (e) => roles.takesValue(e, roles.roleOf(e)) && isVisible(e),
    );
    return element.closest("label") && beside.length === 1 && beside[0] ? [[beside[0], 12]] : [];
  });
}

function isReachable(element: Element): boolean {
  return isVisible(element) || (roles.isCheckable(element) && roles.labelsOf(element).some(isVisible));
}

/** A few words of the row or card around an element, to tell twins apart. */
function surroundings(element: Element): string {
  const own = (element.textContent ?? "").trim().length;
  const around = closest(element, (e) => !contains(element, e) && (e.textContent ?? "").trim().length > own);
  return around instanceof HTMLElement && around !== document.body
    ? ` in ${quote(squeeze(around.innerText.slice(0, 200)), 50)}`
    : "";
}

export function choice(element: Element): string {
  return `${roles.describe(element)} ${marker(element)}`;
}

export function meetRoots(thorough: boolean): void {
  if (thorough || scannedAt < 0 || !isLarge()) scan(document);
  else if (scannedAt !== activity.growth) {
    for (const record of activity.records)
      for (const node of record.addedNodes) if (node instanceof Element) scan(node);
  }
  scannedAt = activity.growth;
}

/** The best visible matches, or else the best hidden ones, and how many there are. */
export function find(query: Query, thorough: boolean): { best: Match[]; total: number } {
  if (thorough) doubtHosts(document);
  meetRoots(thorough);
  const all = { css: byCss, text: byText, label: byLabel }[query.kind](query.value);
  let reachable = all.filter(([element]) => isReachable(element));
  // A code editor's own input has no size: the widget around it is what shows.
  if (reachable.length === 0) reachable = all.filter(([element]) => isVisible(surfaceOf(element)));
  if (reachable.length <= mostLooks) reachable = reachable.filter(([element]) => isInSight(surfaceOf(element)));
  const pool = reachable.length ? reachable : all;
  const bestRank = pool.reduce((least, [, rank]) => Math.min(least, rank), Number.POSITIVE_INFINITY);
  const chosen = pool.filter(([, rank]) => rank === bestRank);
  const best = chosen.slice(0, mostMatches).map(([element, rank]) => ({
    id: idOf(element),
    line: choice(element) + (chosen.length > 1 ? surroundings(element) : ""),
    rank,
    visible: reachable.length > 0,
  }));
  return { best, total: chosen.length };
}
