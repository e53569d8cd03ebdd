// The contrast of text with what is behind it, as WCAG 2 defines it.

import { lineage } from "./layout";

type Colour = [red: number, green: number, blue: number];

/** Paints the colours over each other. A canvas reads every colour space that CSS has. */
function blend(colours: string[]): Colour {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  for (const colour of colours) {
    if (pen) pen.fillStyle = colour;
    pen?.fillRect(0, 0, 1, 1);
  }
  const [red = 0, green = 0, blue = 0] = pen?.getImageData(0, 0, 1, 1).data ?? [];
  return [red, green, blue];
}

function luminance([red, green, blue]: Colour): number {
  const linear = (value: number) => (value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
}

function hex(colour: Colour): string {
  return `#${colour.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

function canvasColour(): string {
  const meta = document.querySelector("meta[name=color-scheme]")?.getAttribute("content");
  const scheme = getComputedStyle(document.documentElement).colorScheme.replace("normal", meta ?? "");
  const dark =
    scheme.includes("dark") && (!scheme.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return dark ? "#121212" : "#fff";
}

export function contrast(element: Element): string {
  const styles = lineage(element).map((each) => getComputedStyle(each));
  const own = getComputedStyle(element);
  const solid = styles.findIndex((style) => style.backgroundColor.startsWith("rgb("));
  const shown = solid < 0 ? styles : styles.slice(0, solid + 1);
  if (shown.some((style) => style.backgroundImage !== "none"))
    return "Contrast: not measured, as it is on an image or a gradient";

  const opacity = shown.reduce((product, style) => product * Number(style.opacity), 1);
  const layers = [canvasColour(), ...shown.map((style) => style.backgroundColor).reverse()];
  const behind = blend(layers);
  const ink = blend([...layers, `color-mix(in srgb, ${own.color} ${opacity * 100}%, transparent)`]);
  const [one, other] = [luminance(ink) + 0.05, luminance(behind) + 0.05];
  const ratio = Math.floor(Math.max(one / other, other / one) * 10) / 10;
  const size = Number.parseFloat(own.fontSize);
  const least = size >= 24 || (size >= 18.66 && Number(own.fontWeight) >= 700) ? 3 : 4.5;
  return `Contrast ${ratio}:1 (${hex(ink)} on ${hex(behind)}, ${own.fontSize})${ratio < least ? `, below ${least}` : ""}`;
}
