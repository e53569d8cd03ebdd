// Text that CSS puts before or after an element. Asking every element for it would double
// the cost of a walk, so the style sheets say which are worth asking.

import { duringOneWalk } from "./memo";
import { childrenOf, type Root, shadowOf } from "./tree";

type Side = "::before" | "::after";

/** Bullets, arrows, separators and icon fonts say nothing. */
const telling = /[\p{L}\p{N}\p{Sc}%✓✔✗✘★☆]/u;
const sign = /^"[-+−]"$/;
const strings = /"((?:[^"\\]|\\.)*)"/g;
const anything = "*";

const bySheet = new WeakMap<CSSStyleSheet, { rules: number; first?: CSSRule; selectors: string[] }>();

function mayTell(content: string): boolean {
  return (
    /\b(attr|var)\(/.test(content) ||
    sign.test(content) ||
    [...content.matchAll(strings)].some(([text]) => telling.test(text))
  );
}

function collect(rules: CSSRuleList, outer: string, into: string[]): void {
  for (const rule of rules) {
    const { selectorText, style, cssRules, styleSheet } = rule as Partial<CSSStyleRule & CSSImportRule>;
    const content = style?.content;
    if (styleSheet) into.push(...selectorsIn(styleSheet));
    if (!content && !cssRules?.length) continue;
    const own =
      selectorText?.replace(/::(before|after)|:scope/g, ":is(*)").replace(/(?<!\\)&/g, () => `:is(${outer})`) ?? outer;
    if (content && mayTell(content)) into.push(own);
    if (cssRules) collect(cssRules, own, into);
  }
}

function selectorsIn(sheet: CSSStyleSheet): string[] {
  let rules: CSSRuleList;
  try {
    rules = sheet.cssRules;
  } catch {
    return [anything]; // Another origin's sheet cannot be read.
  }
  let known = bySheet.get(sheet);
  if (known?.rules !== rules.length || known.first !== rules[0]) {
    known = { rules: rules.length, first: rules[0], selectors: [] };
    bySheet.set(sheet, known);
    collect(rules, anything, known.selectors);
  }
  return known.selectors;
}

/** The elements of a root that may have such text. */
export const generating = duringOneWalk((root: Root): Set<Element> => {
  const selectors = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(selectorsIn);
  return new Set(selectors.length ? root.querySelectorAll(`:is(${selectors})`) : []);
});

function mayGenerate(element: Element): boolean {
  const root = element.getRootNode();
  if (!(root instanceof Document || root instanceof ShadowRoot)) return false;
  return generating(root).has(element) || shadowOf(element) !== undefined;
}

/** Tooltips and spacers are kept out of sight in many ways. */
function isHidden(style: CSSStyleDeclaration): boolean {
  if (style.display === "none" || style.visibility !== "visible" || style.opacity === "0") return true;
  const hasNoRoom = style.overflowY !== "visible" && (style.height === "0px" || style.width === "0px");
  const isShrunk = /(^| )0( |$)/.test(style.scale) || /^matrix\((0, 0,|.*?, 0, 0, 0,)/.test(style.transform);
  return hasNoRoom || isShrunk || style.fontSize === "0px";
}

export function generatedText(element: Element, side: Side): string {
  const style = getComputedStyle(element, side);
  const { content } = style;
  if (!content.includes('"') || isHidden(style)) return "";
  if (sign.test(content))
    return side === "::before" && /^\p{Sc}?\d/u.test(element.textContent ?? "") ? content.slice(1, -1) : "";
  // What follows a slash is the author's own wording of it. No script can read a counter.
  const parts = [...content.matchAll(/(url|counters?)\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|"((?:[^"\\]|\\.)*)"|\//g)];
  const text = parts
    .slice(parts.findLastIndex(([part]) => part === "/") + 1)
    .map(([, call, escaped = ""]) => (call?.startsWith("counter") ? "#" : unescaped(escaped)))
    .join("");
  if (!telling.test(text)) return "";
  return style.display === "inline" ? text : ` ${text} `;
}

function unescaped(text: string): string {
  return text.replace(/\\([0-9a-f]+ |.)/g, (_, escaped: string) => (escaped.length > 1 ? " " : escaped));
}

/** The generated text comes as nodes that are in no document. */
export function childrenAndGenerated(element: Element): Node[] {
  const nodes = childrenOf(element);
  if (!mayGenerate(element)) return nodes;
  const [before, after] = [generatedText(element, "::before"), generatedText(element, "::after")];
  return [...(before ? [new Text(before)] : []), ...nodes, ...(after ? [new Text(after)] : [])];
}
