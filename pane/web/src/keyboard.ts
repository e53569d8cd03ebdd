import { el } from "./dom";
import type { Harness } from "./harness";
import { copyText, nativeWindow, onMac } from "./host";
import type { Key, Surface } from "./protocol";

const alt = 1;
const control = 2;
const meta = 4;
const shift = 8;
const composingKeyCode = 229;

/** The browser runs on Linux, where Control does what Command does on a Mac. */
export function modifiersOf(event: KeyboardEvent | MouseEvent): number {
  const command = onMac ? control : meta;
  return (
    (event.altKey ? alt : 0) |
    (event.ctrlKey ? control : 0) |
    (event.metaKey ? command : 0) |
    (event.shiftKey ? shift : 0)
  );
}

const home = { key: "Home", code: "Home", keyCode: 36 };
const end = { key: "End", code: "End", keyCode: 35 };

/** A Mac's keys for moving through text, as Linux spells them. */
const macEditingKeys: Record<string, Partial<Key>> = {
  "Meta+ArrowLeft": { ...home, modifiers: 0 },
  "Meta+ArrowRight": { ...end, modifiers: 0 },
  "Meta+ArrowUp": { ...home, modifiers: control },
  "Meta+ArrowDown": { ...end, modifiers: control },
  "Alt+ArrowLeft": { modifiers: control },
  "Alt+ArrowRight": { modifiers: control },
  "Alt+Backspace": { modifiers: control },
};

function keyOf(event: KeyboardEvent, surface: Surface): Key {
  const { key, code, keyCode, location, repeat } = event;
  const down = event.type === "keydown";
  // AltGr, and a Mac's Option, choose a character; they make no shortcut.
  const thirdLevel = event.getModifierState("AltGraph") || (onMac && event.altKey && !event.metaKey && !event.ctrlKey);
  const character = key === "Enter" ? "\r" : [...key].length === 1 ? key : "";
  const modifiers = modifiersOf(event) & (thirdLevel && character ? shift : ~0);
  const text = down && !(modifiers & ~shift) ? character : "";
  const translated = onMac ? macEditingKeys[`${event.metaKey ? "Meta" : event.altKey ? "Alt" : ""}+${key}`] : undefined;
  const sent = { surface, down, key, code, keyCode, location, repeat, modifiers, text, ...translated };
  return { ...sent, modifiers: sent.modifiers | (modifiers & shift) };
}

function clipboardActionOf(event: KeyboardEvent): "copy" | "cut" | "paste" | undefined {
  if (event.key === "Insert" && event.shiftKey) return "paste";
  if (!(onMac ? event.metaKey : event.ctrlKey) || event.altKey) return undefined;
  // keyCode names the Latin letter on every layout.
  const letter = String.fromCharCode(event.keyCode);
  if (letter === "V") return "paste";
  return event.shiftKey ? undefined : letter === "C" ? "copy" : letter === "X" ? "cut" : undefined;
}

/** An unseen text field that takes the keyboard for a picture, so that input methods and the clipboard work. */
export class Keyboard {
  readonly element = el("textarea", {
    class: "keyboard",
    autocapitalize: "off",
    autocomplete: "off",
    autocorrect: "off",
    spellcheck: "false",
  });
  private readonly held = new Map<string, Key>();

  constructor(
    private readonly harness: Harness,
    private readonly surface: Surface,
  ) {
    const field = this.element;
    field.ariaLabel = `Keyboard input for ${surface ? "the developer tools" : "the page"}. F6 leaves it.`;
    field.addEventListener("keydown", (event) => this.press(event));
    field.addEventListener("keyup", (event) => this.release(event));
    field.addEventListener("compositionupdate", (event) => this.type(event.data, true));
    field.addEventListener("compositionend", (event) => this.type(event.data, false));
    field.addEventListener("beforeinput", (event) => {
      if (event.isComposing || event.inputType !== "insertText") return;
      event.preventDefault();
      this.type(event.data ?? "", false);
    });
    field.addEventListener("paste", (event) => {
      event.preventDefault();
      this.paste(event.clipboardData?.getData("text/plain") ?? "");
    });
    field.addEventListener("copy", () => this.copy("copy"));
    field.addEventListener("cut", () => this.copy("cut"));
    field.addEventListener("focus", () => nativeWindow?.postMessage("capture"));
    field.addEventListener("blur", () => {
      nativeWindow?.postMessage("release");
      this.releaseAll();
    });
  }

  focus(): void {
    this.element.focus({ preventScroll: true });
  }

  /** An input method shows its candidates beside the field. */
  focusAt(left: number, top: number): void {
    Object.assign(this.element.style, { left: `${left}px`, top: `${top}px` });
    this.focus();
  }

  copy(action: "copy" | "cut"): void {
    const text = this.harness.ask({ edit: { surface: this.surface, action } }).then((reply) => reply.text ?? "");
    copyText(text).catch((failure) => this.harness.report(failure));
  }

  paste(text: string): void {
    if (text) this.harness.send({ edit: { surface: this.surface, action: "paste", text } });
  }

  private type(text: string, composing: boolean): void {
    this.harness.send({ text: { surface: this.surface, text, composing } });
    if (!composing) this.element.value = "";
  }

  private press(event: KeyboardEvent): void {
    if (event.isComposing || event.keyCode === composingKeyCode || event.key === "Dead") return;
    const action = clipboardActionOf(event);
    if (action === "paste") return;
    event.preventDefault();
    if (action) {
      this.copy(action);
      return;
    }
    const key = keyOf(event, this.surface);
    this.held.set(event.code, key);
    this.harness.send({ key });
  }

  private release(event: KeyboardEvent): void {
    if (this.held.delete(event.code)) this.harness.send({ key: keyOf(event, this.surface) });
    // macOS reports no release of a key that was pressed with Command.
    if (event.key === "Meta") this.releaseAll();
  }

  private releaseAll(): void {
    for (const key of this.held.values()) this.harness.send({ key: { ...key, down: false, text: "", modifiers: 0 } });
    this.held.clear();
  }
}
