// Text that CSS puts before or after an element. Asking every element for it would double
// the cost of a walk, so the style sheets say which are worth asking.

import { childrenOf, type Root, shadowOf } from "./tree";

type Side = "::before" | "::after";

/** Bullets, arrows, separators and icon fonts say nothing. */
const telling = /[\p{L}\p{N}\p{Sc}%✓✔✗✘★☆]/u;
const strings = /"((?:[^"\\]|\\.)*)"/g;
const anything = "*";

const bySheet = new WeakMap<CSSStyleSheet, { rules: number; selectors: string[] }>();
// Forgotten before the page can change it.
let byRoot: Map<Node, Set<Element>> | undefined;

function mayTell(content: string): boolean {
  return /\b(attr|var)\(/.test(content) || [...content.matchAll(strings)].some(([text]) => telling.test(text));
}

function collect(rules: CSSRuleList, outer: string, into: string[]): void {
  for (const rule of rules) {
    const { selectorText, style, cssRules, styleSheet } = rule as Partial<CSSStyleRule & CSSImportRule>;
    const content = style?.content;
    if (styleSheet) into.push(...selectorsIn(styleSheet));
    if (!content && !cssRules?.length) continue;
    const own =
      selectorText?.replace(/::(before|after)/g, ":is(*)").replace(/(?<!\\)&/g, () => `:is(${outer})`) ?? outer;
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
  if (known?.rules !== rules.length) {
    known = { rules: rules.length, selectors: [] };
    bySheet.set(sheet, known);
    collect(rules, anything, known.selectors);
  }
  return known.selectors;
}

/** The elements of a root that may have such text. */
export function generating(root: Root): Set<Element> {
  if (!byRoot) {
    byRoot = new Map();
    queueMicrotask(() => {
      byRoot = undefined;
    });
  }
  let found = byRoot.get(root);
  if (!found) {
    const selectors = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(selectorsIn);
    found = new Set(selectors.length ? root.querySelectorAll(`:is(${selectors})`) : []);
    byRoot.set(root, found);
  }
  return found;
}

function mayGenerate(element: Element): boolean {
  const root = element.getRootNode();
  if (!(root instanceof Document || root instanceof ShadowRoot)) return false;
  return generating(root).has(element) || shadowOf(element) !== undefined;
}

export function generatedText(element: Element, side: Side): string {
  const style = getComputedStyle(element, side);
  const { content } = style;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible" || style.opacity === "0")
    return "";
  // What follows a slash is the author's own wording of it.
  const spoken = content.replace(/url\("(?:[^"\\]|\\.)*"\)/g, "").split(/(?<="|^) \/ (?=")/);
  const text = [...(spoken.at(-1) ?? "").matchAll(strings)]
    .map(([, escaped = ""]) =>
      escaped.replace(/\\([0-9a-f]+ |.)/g, (_, sign: string) => (sign.length > 1 ? " " : sign)),
    )
    .join("");
  if (!telling.test(text)) return "";
  return style.display === "inline" ? text : ` ${text} `;
}

/** The generated text comes as nodes that are in no document. */
export function childrenAndGenerated(element: Element): Node[] {
  const nodes = childrenOf(element);
  if (!mayGenerate(element)) return nodes;
  const [before, after] = [generatedText(element, "::before"), generatedText(element, "::after")];
  return [...(before ? [new Text(before)] : []), ...nodes, ...(after ? [new Text(after)] : [])];
}
