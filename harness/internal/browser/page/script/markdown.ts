// The visible text as Markdown.

import { consider } from "./hosts";
import { Look } from "./look";
import { isSetOff, marksOf, spannedColumns } from "./meaning";
import { frameIn } from "./refs";
import { isChecked, isField, isSecret, roleOf, valueIn } from "./roles";
import { type Sight, shownChildren, sightOf } from "./sight";
import { eachChild } from "./tree";
import { squeeze } from "./words";

/** Stands for a space that tidying must keep, such as indentation. */
const hardSpace = "\ufdd0";
/** Stands for a line break in code. */
const hardBreak = "\ufdd1";

/** Stands for the bracket that opens a note of Porthole's own. */
const ownBracket = "\ufdd2";
const likeOwnWords = /^(?=\((?:Cut|This frame|Nothing is shown)|Since the last reply:)/gm;

function tidy(text: string): string {
  return text
    .replace(/ +/g, " ")
    .replace(/ ?\n ?/g, "\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

function block(text: string): string {
  return `\n\n${text}\n\n`;
}

function fieldText(element: Element): string {
  if (/^(checkbox|radio)$/.test(roleOf(element))) return isChecked(element) ? "[x] " : "[ ] ";
  const value = valueIn(element);
  return value && ` ${isSecret(element) ? "***" : value} `;
}

/** With plain, it is the words alone, for a search. */
export function markdown(start: Element, frames: Record<string, string[]>, plain = false): string {
  const rows: string[][][] = [];

  const content = (element: Element, look: Look, sight: Sight): string => {
    let text = "";
    eachChild(element, shownChildren, (child) => {
      if (child instanceof Element) text += render(child, sight);
      else if (child instanceof Text && sight === "shown") {
        const data = child.data.replaceAll(ownBracket, "");
        text += look.collapses ? data.replace(/\s+/g, " ") : data.replace(/ /g, hardSpace).replace(/\n/g, hardBreak);
      }
    });
    return text;
  };

  const table = (inner: () => string): string => {
    rows.push([]);
    const caption = tidy(inner());
    const all = (rows.pop() ?? []).filter((cells) => cells.length > 0);
    if (all.some((cells) => cells.some((cell) => cell.includes("| --- |")))) return block(all.flat().join("\n\n"));
    const width = all.reduce((most, cells) => Math.max(most, cells.length), 0);
    const line = (cells: string[]) =>
      `| ${Array.from({ length: width }, (_, i) =>
        squeeze(cells[i] ?? "")
          .replace(/\|/g, "\\|")
          .replaceAll(hardBreak, " "),
      ).join(" | ")} |`;
    const lines = all.map(line);
    if (lines.length) lines.splice(1, 0, line(Array(width).fill("---")));
    return block(caption) + block(lines.join("\n"));
  };

  const item = (element: Element, text: string): string => {
    const list = element.parentElement;
    if (list instanceof HTMLOListElement)
      counts.set(
        list,
        element.hasAttribute("value")
          ? Number(element.getAttribute("value"))
          : (counts.get(list) ?? list.start - 1) + 1,
      );
    const bullet = list instanceof HTMLOListElement ? `${counts.get(list)}. ` : "- ";
    return text && `\n${bullet}${text.replace(/\n+/g, `\n${hardSpace.repeat(bullet.length)}`)}`;
  };
  const counts = new Map<Element, number>();

  const render = (element: Element, inherited: Sight): string => {
    const look = new Look(element);
    const sight = sightOf(element, look, inherited);
    if (sight === "gone") return "";
    consider(element);
    const gap = (side: "before" | "after") => (look.inline && isSetOff(element, look, side) ? " " : "");
    const inner = () => gap("before") + content(element, look, sight) + gap("after");
    if (sight !== "shown") return inner();
    const [tag, role] = [element.localName, roleOf(element)];
    const row = rows.at(-1)?.at(-1);
    if (isField(element)) return fieldText(element);
    if (/^(canvas|video|audio)$/.test(tag)) return "";
    if (plain && tag === "img") return ` ${element.getAttribute("alt") ?? ""} `;
    if (plain) return /^(inline$|contents|ruby)/.test(look.display) && tag !== "br" ? inner() : ` ${inner()} `;
    if (tag === "table" || /^(table|grid|treegrid)$/.test(role)) return table(inner);
    if (role === "row") rows.at(-1)?.push([]);
    if (row && (tag === "td" || tag === "th" || /cell$|header$/.test(role))) {
      const { before, after } = spannedColumns(element);
      row.push(...Array(before).fill(""), tidy(inner()), ...Array(after).fill(""));
      return "";
    }
    if (role === "iframe") return block(frames[frameIn(element) ?? ""]?.join("\n").replace(/^\(/gm, ownBracket) ?? "");
    if (role === "heading") return block(`${"#".repeat(Number(tag[1]) || 2)} ${squeeze(inner())}`);
    if (role === "listitem") return item(element, tidy(inner()));
    if (tag === "img") return element.getAttribute("alt") ? `![${squeeze(element.getAttribute("alt") ?? "")}]` : "";
    if (tag === "br") return "\n";
    if (tag === "pre") return block(`\`\`\`\n${inner()}\n\`\`\``);
    if (tag === "code" && !element.closest("pre")) return `\`${inner()}\``;
    if (tag === "blockquote") return block(tidy(inner()).replace(/^/gm, "> "));
    if (/^(p|ul|ol|dl|hr)$/.test(tag)) return block(inner());
    if (look.display.startsWith("inline-")) return ` ${inner()} `;
    return look.inline ? marksOf(element, look).join(inner()) : `\n${inner().replace(/^\n(?!\n)|(?<!\n)\n$/g, "")}\n`;
  };

  const text = tidy(render(start, "shown")).replaceAll(hardSpace, " ").replaceAll(hardBreak, "\n");
  return text.replace(likeOwnWords, "\\").replaceAll(ownBracket, "(");
}
