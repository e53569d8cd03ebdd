// The page's text and controls as lines. Page text is always quoted, and a line has at most one ref.

import { consider } from "./hosts";
import { isListenedTo } from "./listeners";
import { Look } from "./look";
import { areasOn } from "./maps";
import { isSetOff, marksOf, spannedColumns } from "./meaning";
import { frameIn, marker } from "./refs";
import * as roles from "./roles";
import { scrollNote } from "./scroll";
import { isOnTop, type Sight, shownChildren, sightAround, sightOf } from "./sight";
import { contains, eachChild, isRendered, parentOf } from "./tree";
import { fold, quote, squeeze } from "./words";

export interface Line {
  words: string;
  /** Set on a line that is nothing but page text. */
  text?: string;
  depth: number;
  /** A modal dialog lies over it. */
  behind: boolean;
  /** The element that it stands for, or that its text begins in. A child frame's lines have none. */
  owner?: Element;
}

export interface Options {
  /** The lines of child frames, by frame id. */
  frames?: Record<string, string[]>;
  modal?: Element;
  /** The lines must be those that an outline of the whole page has for this element. */
  inPlace?: boolean;
  /** The outline may stop after this many. Its last few lines are then incomplete. */
  mostLines?: number;
}

const { ELEMENT_NODE: elementNode, TEXT_NODE: textNode } = Node;
const longestText = 2000;
const longestName = 120;
const alwaysShown = /^(dialog|alertdialog|alert|menu|listbox|tablist|radiogroup|tree|tooltip)$/;
const shownIfNamed = /^(group|form|region|grid|treegrid|table|list|toolbar|tabpanel|application|status|log)$/;

export function outline(start: Element, options: Options = {}): Line[] {
  const writer = new Writer(options.inPlace ? undefined : start, options);
  const parent = options.inPlace ? parentOf(start) : undefined;
  const sight = parent ? sightAround(start) : "shown";
  if (sight !== "gone") writer.element(start, sight, parent ? getComputedStyle(parent).cursor : "");
  writer.flush();
  return writer.lines;
}

export function indented(line: Line): string {
  return " ".repeat(line.depth) + line.words;
}

class Writer {
  readonly lines: Line[] = [];
  private readonly body = document.body;
  private run = "";
  private full = false;
  private runOwner?: Element;
  private current?: Element;
  private behind: boolean;
  /** Inside a label whose words its control's line already gives. */
  private muted = false;
  private inControl = false;
  private firstText?: Text;
  private lastText?: Text;

  constructor(
    private readonly start: Element | undefined,
    private readonly options: Options,
  ) {
    this.behind = options.modal !== undefined;
  }

  flush(): void {
    if (!this.run) return;
    const whole = squeeze(this.run);
    const owner = this.runOwner ?? this.current;
    this.run = "";
    this.runOwner = undefined;
    for (let at = 0, end = 0; at < whole.length; at = end) {
      end = at + longestText;
      if ((whole.codePointAt(end - 1) ?? 0) > 0xffff) end++;
      const text = whole.slice(at, end);
      this.lines.push({ words: quote(text), text, depth: 0, behind: this.behind, owner });
    }
  }

  private isFull(): boolean {
    this.full ||= this.lines.length > (this.options.mostLines ?? 2_000_000);
    return this.full;
  }

  private add(words: string): void {
    this.flush();
    this.lines.push({ words, depth: 0, behind: this.behind, owner: this.current });
  }

  private nest(words: string, content: Line[]): void {
    this.add(words);
    for (const line of content) line.depth++;
    this.append(content);
  }

  private append(content: Line[]): void {
    for (const line of content) this.lines.push(line);
  }

  /** The lines that write adds, taken out for the caller to arrange. */
  private gather(write: () => void): Line[] {
    this.flush();
    const first = this.lines.length;
    write();
    this.flush();
    return this.lines.splice(first);
  }

  private children(element: Element, look: Look, sight: Sight): void {
    eachChild(element, shownChildren, (child) => {
      if (this.isFull()) return;
      const { nodeType } = child;
      if (nodeType === elementNode) {
        this.element(child as Element, sight, look.cursor);
      } else if (nodeType === textNode && sight === "shown" && !this.muted) {
        this.text(child as Text, look);
      }
    });
  }

  private text(node: Text, look: Look): void {
    const { data } = node;
    if (/\S/.test(data)) {
      this.runOwner ??= this.current;
      // Text that CSS generates has no place on the page to give.
      if (node.isConnected) {
        this.firstText ??= node;
        this.lastText = node;
      }
    }
    if (!data.includes("\n") || look.collapses) {
      this.run += data;
      return;
    }
    data.split("\n").forEach((part, index) => {
      if (index > 0) this.flush();
      this.run += part;
    });
  }

  element(element: Element, inherited: Sight, parentCursor: string, look = new Look(element)): void {
    const outer = this.current;
    this.current = element;
    this.write(element, look, inherited, parentCursor);
    this.current = outer;
  }

  private write(element: Element, look: Look, inherited: Sight, parentCursor: string): void {
    const sight = sightOf(element, look, inherited);
    if (sight === "gone") {
      const wanted = element instanceof HTMLInputElement && element.type === "file" && !element.disabled;
      if (wanted) this.control(element, "fileinput", []);
      return;
    }
    consider(element);
    const inline = look.inline && element.localName !== "br";
    const uncovered = this.behind && this.isUncovered(element, look);
    if (!inline || uncovered) this.flush();
    else if (look.display.startsWith("inline-") || isSetOff(element, look, "before")) this.run += " ";
    if (uncovered) this.behind = false;
    if (sight === "shown") this.shown(element, look, parentCursor);
    else this.children(element, look, sight);
    if (!inline || uncovered) this.flush();
    else if (isSetOff(element, look, "after")) this.run += " ";
    if (uncovered) this.behind = true;
  }

  private isUncovered(element: Element, look: Look): boolean {
    const { modal } = this.options;
    if (element === modal) return true;
    return (
      /fixed|absolute/.test(look.style.position) && modal !== undefined && !contains(element, modal) && isOnTop(element)
    );
  }

  private shown(element: Element, look: Look, parentCursor: string): void {
    const role = roles.roleOf(element);
    const content = () => this.gather(() => this.children(element, look, "shown"));
    if (roles.isControlRole(role)) this.controlWith(element, role, content);
    else if (element instanceof HTMLLabelElement && element.control) this.label(element, element.control, look);
    else if (role === "img" || element.localName === "svg") this.picture(element, look, parentCursor);
    else if (role === "iframe") this.frame(element);
    else if (role === "progressbar" || role === "meter") this.add(named(role, element) + roles.stateOf(element, role));
    else if (/^(canvas|video|audio)$/.test(role)) this.add(`${named(role, element)} ${marker(element)}`);
    else if (role === "row") this.row(element, look, this.pointerRole(element, look, parentCursor));
    else if (role === "heading") this.heading(element, this.pointerRole(element, look, parentCursor), content);
    else this.container(element, role, look, parentCursor);
  }

  /** What an element with no control's role does under the pointer, if anything. */
  private pointerRole(element: Element, look: Look, parentCursor: string): string {
    if (element === this.body) return "";
    if (element.hasAttributes()) {
      if (element.getAttribute("draggable") === "true") return "draggable";
      if (element.hasAttribute("ondrop")) return "droptarget";
      if (element.hasAttribute("onclick")) return "clickable";
    }
    const { cursor } = look;
    if (this.inControl) return "";
    if (cursor !== parentCursor && (cursor === "grab" || cursor === "move")) return "draggable";
    if (cursor === "pointer") return cursor === parentCursor ? "" : "clickable";
    return isListenedTo(element) ? "clickable" : "";
  }

  private container(element: Element, role: string, look: Look, parentCursor: string): void {
    const write = () => this.children(element, look, "shown");
    const pointerRole = this.pointerRole(element, look, parentCursor);
    const scrolls = /auto|scroll/.test(look.overflowY) && element.scrollHeight > element.clientHeight + 4;
    if (scrolls || element === this.body) {
      this.scroller(element, role, write);
    } else if (pointerRole) {
      this.controlWith(element, pointerRole, () => this.gather(write));
    } else if (role === "listitem") {
      this.item(this.gather(write));
    } else if (alwaysShown.test(role) || (shownIfNamed.test(role) && roles.statedName(element))) {
      const content = this.gather(write);
      const title = named(role, element) + (element.matches(":modal, [aria-modal=true]") ? " modal" : "");
      if (content[0]?.text !== undefined && content[0].text === roles.statedName(element)) content.shift();
      else if (!content.length && !roles.statedName(element)) return;
      this.nest(/^(alert|status|tooltip)$/.test(role) ? title : `${title} ${marker(element)}`, content);
    } else {
      const [opening, closing] = this.inControl ? ["", ""] : marksOf(element, look);
      this.run += opening;
      write();
      this.run += closing;
    }
  }

  private scroller(element: Element, role: string, write: () => void): void {
    const outerFirst = this.firstText;
    this.firstText = undefined;
    const content = this.gather(write);
    const note = scrollNote(element, this.full ? undefined : this.firstText, this.lastText, content.length);
    this.firstText = outerFirst ?? this.firstText;
    if (element !== document.body) {
      this.nest(`${named(role || "area", element)} ${note} ${marker(element)}`, content);
      return;
    }
    this.append(content);
    if (note) this.add(`(The page ${note}.)`);
  }

  private controlWith(element: Element, role: string, gatherContent: () => Line[]): void {
    if (roles.isHiddenTwin(element)) return;
    const wasInControl = this.inControl;
    const wrapsField =
      role === "combobox" && !roles.isField(element) && element.querySelector("input:not([type=hidden])");
    this.inControl = true;
    const content = roles.takesValue(element, role) && !wrapsField ? [] : gatherContent();
    this.inControl = wasInControl;
    // A wrapper that only passes the pointer to one control adds nothing.
    if (role === "clickable" && content.length === 1 && content[0]?.words.includes("\x01")) this.append(content);
    else this.control(element, role, content);
  }

  private control(element: Element, role: string, content: Line[]): void {
    const plain = content.every((line) => line.text !== undefined);
    const text = plain ? content.map((line) => line.text).join(" ") : "";
    const short = plain && text.length <= longestName;
    const name = roles.statedName(element) || (short && text) || (content.length ? "" : roles.nameOf(element));
    let words = name ? `${role} ${quote(name, 2 * longestName)}` : role + (content.length ? "" : roles.clueOf(element));
    if (short && name !== text && /[\p{L}\p{N}]/u.test(text) && !fold(name).includes(fold(text)))
      words += ` shows ${quote(text)}`;
    words += `${roles.stateOf(element, role, element === this.start ? 2000 : undefined)} ${marker(element)}`;
    this.nest(words, short ? [] : content);
  }

  private label(label: HTMLLabelElement, control: HTMLElement, look: Look): void {
    const role = roles.roleOf(control);
    const standsIn = !isRendered(control) && roles.isCheckable(control);
    if (standsIn) this.control(control, role, []);
    const [wasMuted, wasInControl] = [this.muted, this.inControl];
    const namesControl = !control.hasAttribute("aria-label") && !control.matches("[aria-hidden=true]");
    this.muted = namesControl && label !== this.start && (standsIn || isRendered(control));
    this.inControl = true;
    this.children(label, look, "shown");
    [this.muted, this.inControl] = [wasMuted, wasInControl];
  }

  private picture(element: Element, look: Look, parentCursor: string): void {
    const pointerRole = this.pointerRole(element, look, parentCursor);
    const write = () => this.pictureName(element, look);
    if (pointerRole) this.controlWith(element, pointerRole, () => this.gather(write));
    else write();
    for (const area of areasOn(element)) this.control(area, "link", []);
  }

  private pictureName(element: Element, look: Look): void {
    const title = element.querySelector(":scope > title")?.textContent ?? "";
    const name = roles.statedName(element) || squeeze(title) || roles.hintedName(element);
    if (name && this.inControl) this.run += this.muted ? "" : ` ${name} `;
    else if (name) this.add(`img ${quote(name, longestName)}`);
    else this.children(element, look, "shown");
  }

  private frame(element: Element): void {
    if (element.clientWidth < 2 || element.clientHeight < 2) return;
    const content = this.options.frames?.[frameIn(element) ?? ""] ?? [];
    const name = roles.statedName(element) || roles.hintedName(element);
    this.nest(
      `iframe${name && ` ${quote(name, 60)}`} ${marker(element)}`,
      content.map((words) => ({ words, depth: 0, behind: this.behind })),
    );
  }

  private heading(element: Element, pointerRole: string, gatherContent: () => Line[]): void {
    const content = pointerRole
      ? this.gather(() => this.controlWith(element, pointerRole, gatherContent))
      : gatherContent();
    const level = `h${Number.parseInt(element.getAttribute("aria-level") ?? element.localName.slice(1), 10) || 2}`;
    const first = content[0];
    if (first && !this.inControl) content[0] = { ...first, words: `${level} ${first.words}`, text: undefined };
    this.append(content);
  }

  private item(content: Line[]): void {
    if (content.length > 1 && !this.inControl) {
      content.forEach((line, index) => {
        if (index === 0) Object.assign(line, { words: `* ${line.words}`, text: undefined });
        else line.depth++;
      });
    }
    this.append(content);
  }

  /** A slot, or a wrapper that has no box, holds cells rather than being one. */
  private cells(row: Element, look: Look): Line[][] {
    const cells: Line[][] = [];
    const { cursor } = look;
    const addBlanks = (count: number) => cells.push(...Array.from({ length: count }, () => []));
    eachChild(row, shownChildren, (child) => {
      if (child instanceof Text && /\S/.test(child.data)) cells.push(this.gather(() => this.text(child, look)));
      if (!(child instanceof Element)) return;
      const own = new Look(child);
      if (own.display === "none") return;
      if (own.display === "contents" && !roles.roleOf(child) && !(child instanceof HTMLTableCellElement)) {
        cells.push(...this.cells(child, own));
        return;
      }
      const { before, after } = spannedColumns(child);
      if (before) addBlanks(before);
      cells.push(this.gather(() => this.element(child, "shown", cursor, own)));
      if (after) addBlanks(after);
    });
    return cells;
  }

  private row(element: Element, look: Look, pointerRole: string): void {
    const cells = this.cells(element, look);
    if (cells.every((cell) => cell.length === 0)) return;
    // A table that lays out the page has no columns worth keeping.
    if (
      cells.some((cell) => cell.length > 8 || cell.some((line) => line.words[0] === "|" || line.words.length > 1000))
    ) {
      this.append(cells.flat());
      return;
    }
    const lines = rowLines(element, cells, pointerRole !== "");
    this.append(lines.map((words, index) => ({ words, depth: index && 1, behind: this.behind, owner: element })));
  }
}

/** Joins a row's cells with bars, and starts a new line at each ref after the first. */
function rowLines(row: Element, cells: Line[][], takesPointer: boolean): string[] {
  const selected = row.getAttribute("aria-selected") === "true" ? "selected " : "";
  const parts = [takesPointer ? `${selected}row ${marker(row)}` : selected];
  let hasRef = takesPointer;
  for (const cell of cells) {
    let separator = "|";
    for (const line of cell) {
      const isRef = line.text === undefined && line.words.includes("\x01");
      if (isRef && hasRef) parts.push("");
      hasRef ||= isRef;
      const bare = line.text !== undefined && !/["|\\]/.test(line.words.slice(1, -1));
      parts[parts.length - 1] += separator + (bare ? line.text : line.words);
      separator = " ";
    }
    if (cell.length === 0) parts[parts.length - 1] += "|";
  }
  return parts.map((words) => words.trimStart());
}

function named(role: string, element: Element): string {
  const name = roles.statedName(element);
  return name ? `${role} ${quote(name, longestName)}` : role;
}
