// The reading tools, each cut to a part that fits a reply.

import { remember } from "./changes";
import { meetRoots } from "./find";
import { readWhole } from "./listeners";
import { markdown } from "./markdown";
import { activity } from "./mutations";
import { indented, outline } from "./outline";
import { frameIn } from "./refs";
import { isSecret, nameOf, roleOf } from "./roles";
import { blockingDialog } from "./sight";
import { isLarge, isRendered, queryAll, roots, topElement } from "./tree";
import { clip, fitting } from "./words";

export type Format = "snapshot" | "text" | "html" | "links";

export interface Request {
  format: Format;
  offset: number;
  bytes: number;
  /** What the child frames gave for the same format, by frame id. */
  frames: Record<string, string[]>;
}

export interface Part {
  lines: string[];
  /** In lines for a snapshot and links, in characters for text and HTML. */
  total: number;
  next: number;
}

function partOfLines(lines: string[], { offset, bytes }: Request): Part {
  const rest = lines.slice(offset);
  const count = fitting(rest, bytes);
  return { lines: rest.slice(0, count), total: lines.length, next: offset + count };
}

function partOfText(text: string, { offset, bytes }: Request): Part {
  let { read } = new TextEncoder().encodeInto(text.slice(offset, offset + bytes + 1), new Uint8Array(bytes));
  const lineEnd = text.slice(offset, offset + read).lastIndexOf("\n") + 1;
  if (offset + read < text.length && lineEnd > 0.8 * read) read = lineEnd;
  return { lines: [text.slice(offset, offset + read)], total: text.length, next: offset + read };
}

/** The last whole snapshot of a large page, and how many mutations there had been by then. */
let measured: { lines: string[]; mutations: number } | undefined;

/** Walks an unchanged page only as far as the reply goes. The lines are fresh; just their total is from before. */
function partOfMeasured(top: Element, request: Request): Part | undefined {
  if (measured?.mutations !== activity.count) return undefined;
  // Lines merge after they are counted, as the cells of a row do.
  const spare = 200;
  const { next, total } = partOfLines(measured.lines, request);
  const lines = outline(top, { frames: request.frames, mostLines: next + spare }).map(indented);
  const same =
    next < total && lines.length > next && lines.slice(0, next).every((line, i) => line === measured?.lines[i]);
  return same ? { lines: lines.slice(request.offset, next), total, next } : undefined;
}

function snapshot(top: Element, request: Request): Part {
  const modal = blockingDialog();
  const part = modal ? undefined : partOfMeasured(top, request);
  if (part) return part;
  const lines = readWhole(() => outline(top, { frames: request.frames, modal }));
  remember(lines);
  const shown = lines.filter((line) => !line.behind).map(indented);
  if (shown.length < lines.length) {
    shown.push(`(${lines.length - shown.length} lines are behind the modal; the selector body shows them.)`);
  }
  measured =
    isLarge() && fitting(shown, 25_000) < shown.length ? { lines: shown, mutations: activity.count } : undefined;
  return partOfLines(shown, request);
}

function links(scope: Element, { frames }: Request): string[] {
  meetRoots(true);
  const found = [scope, ...queryAll("a[href], area[href], iframe, frame, object, embed", scope)];
  return found.flatMap((element) => {
    if (roleOf(element) === "iframe") return isRendered(element) ? (frames[frameIn(element) ?? ""] ?? []) : [];
    const href = /^(a|area)$/.test(element.localName) ? element.getAttribute("href") : null;
    if (href === null) return [];
    return JSON.stringify({
      text: clip(nameOf(element), 200),
      href: clip(URL.parse(href, element.baseURI)?.href ?? href, 2000),
    });
  });
}

function html(element: Element): string {
  meetRoots(true);
  const shadowRoots = roots().filter((root) => root instanceof ShadowRoot);
  const inert = document.implementation.createHTMLDocument("");
  const tagsOf = (e: Element) => inert.importNode(e, false).outerHTML;
  const tags = tagsOf(element);
  const closing = tags.lastIndexOf("</");
  let text = closing < 0 ? tags : tags.slice(0, closing) + element.getHTML({ shadowRoots }) + tags.slice(closing);
  for (const secret of queryAll("input[value]").filter(isSecret)) {
    const masked = inert.importNode(secret, false);
    masked.setAttribute("value", "***");
    if (secret.getAttribute("value")) text = text.replaceAll(tagsOf(secret), () => masked.outerHTML);
  }
  return text;
}

export function read(elements: Element[] | undefined, request: Request): Part {
  const top = request.format === "html" ? document.documentElement : topElement();
  const scopes = elements ?? (top ? [top] : []);
  switch (request.format) {
    case "snapshot":
      if (top && !elements) return snapshot(top, request);
      return partOfLines(
        scopes.flatMap((scope) => outline(scope, { frames: request.frames }).map(indented)),
        request,
      );
    case "links":
      return partOfLines(
        scopes.flatMap((scope) => links(scope, request)),
        request,
      );
    case "text":
      return partOfText(scopes.map((scope) => markdown(scope, request.frames)).join("\n\n"), request);
    case "html":
      return partOfText(scopes.map(html).join("\n"), request);
  }
}
