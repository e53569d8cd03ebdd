import { nativeWindow, onMac } from "./host";

type Modifier = "ctrlKey" | "altKey" | "shiftKey" | "metaKey";

interface Shortcut {
  label: string;
  key: string;
  /** The key's place on a US keyboard, for layouts that lack the character. */
  code: string;
  modifiers: Modifier[];
}

// An outer browser keeps Command or Control with T and W for itself.
const main: Modifier = nativeWindow ? "metaKey" : onMac ? "ctrlKey" : "altKey";

const chord = (label: string, key: string, code: string, modifiers = [main]): Shortcut => ({
  label,
  key,
  code,
  modifiers,
});

export const shortcuts = {
  toggle: chord("Show or hide the browser", "B", "KeyB", ["ctrlKey", onMac ? "metaKey" : "altKey"]),
  address: chord("Open location", "L", "KeyL"),
  newTab: chord("New tab", "T", "KeyT"),
  closeTab: chord("Close tab", "W", "KeyW"),
  reload: chord("Reload", "R", "KeyR"),
  back: chord("Back", "[", "BracketLeft"),
  forward: chord("Forward", "]", "BracketRight"),
  find: chord("Find", "F", "KeyF"),
  zoomIn: chord("Zoom in", "=", "Equal"),
  zoomOut: chord("Zoom out", "-", "Minus"),
  actualSize: chord("Actual size", "0", "Digit0"),
  devTools: chord("Developer tools", "F12", "F12", []),
  settings: chord("Browser settings", ",", "Comma"),
  nextArea: chord("Next area of the window", "F6", "F6", []),
};

export type ShortcutName = keyof typeof shortcuts;

const modifierNames: Record<Modifier, string> = onMac
  ? { ctrlKey: "⌃", altKey: "⌥", shiftKey: "⇧", metaKey: "⌘" }
  : { ctrlKey: "Ctrl+", altKey: "Alt+", shiftKey: "Shift+", metaKey: "Meta+" };

export function keysOf(name: ShortcutName): string {
  const { modifiers, key } = shortcuts[name];
  return modifiers.map((modifier) => modifierNames[modifier]).join("") + key;
}

export function shortcutOf(event: KeyboardEvent): ShortcutName | undefined {
  if (event.getModifierState("AltGraph")) return undefined;
  const plus = event.key === "+";
  const key = plus ? "=" : event.key.toUpperCase();
  const byPlace = !/^[ -~]$/.test(event.key);
  const held = (Object.keys(modifierNames) as Modifier[]).filter(
    (name) => event[name] && !(plus && name === "shiftKey"),
  );
  return (Object.keys(shortcuts) as ShortcutName[]).find((name) => {
    const wanted = shortcuts[name];
    const sameKey = byPlace ? event.code === wanted.code : key === wanted.key;
    return sameKey && held.join() === wanted.modifiers.join();
  });
}
