import type { Harness } from "./harness";
import { onMac } from "./host";
import { modifiersOf } from "./keyboard";
import type { Picture } from "./picture";
import type { Mouse, MouseType } from "./protocol";

const pixelsPerLine = 40;
const backButton = 3;
const forwardButton = 4;

/** Sends the mouse over a picture to its page. The secondary click is left to the context menu. */
export function forwardMouse(harness: Harness, picture: Picture): void {
  const { canvas, keyboard, surface } = picture;
  const describe = (event: MouseEvent): Mouse => ({
    surface,
    type: event.type as MouseType,
    at: picture.toPage(event),
    button: event.button,
    buttons: event.buttons,
    clicks: event.detail,
    modifiers: modifiersOf(event),
  });
  let pressed = 0;

  canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  canvas.addEventListener("mousemove", (event) => harness.send({ mouse: describe(event) }));
  canvas.addEventListener("mousedown", (event) => {
    event.preventDefault();
    keyboard.focusAt(event.offsetX + canvas.offsetLeft, event.offsetY + canvas.offsetTop);
    if (event.button > 1 || (onMac && event.ctrlKey)) return;
    pressed |= 1 << event.button;
    harness.send({ mouse: describe(event) });
  });
  canvas.addEventListener("mouseup", (event) => {
    event.preventDefault();
    if (event.button === backButton) harness.send({ tab: { action: "back" } });
    if (event.button === forwardButton) harness.send({ tab: { action: "forward" } });
    if (pressed & (1 << event.button)) harness.send({ mouse: describe(event) });
    pressed &= ~(1 << event.button);
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const unit = [1, pixelsPerLine, canvas.clientHeight][event.deltaMode] ?? 1;
      harness.send({ mouse: { ...describe(event), delta: { x: event.deltaX * unit, y: event.deltaY * unit } } });
    },
    { passive: false },
  );
}
