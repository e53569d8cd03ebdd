// Image maps, whose areas have no box of their own.

export function areasOn(image: Element): HTMLAreaElement[] {
  const name = image.getAttribute("usemap")?.slice(1);
  if (!name) return [];
  const maps = (image.getRootNode() as ParentNode).querySelectorAll("map");
  const map = [...maps].find((candidate) => candidate.name === name || candidate.id === name);
  return [...(map?.querySelectorAll<HTMLAreaElement>("area[href], area[onclick]") ?? [])];
}

/** The image on which an area lies, or else the element itself. */
export function drawnAs(element: Element): Element {
  if (element.localName !== "area") return element;
  const images = (element.getRootNode() as ParentNode).querySelectorAll("img[usemap]");
  return [...images].find((image) => areasOn(image).includes(element as HTMLAreaElement)) ?? element;
}

export function boxOfArea(area: HTMLAreaElement): DOMRect {
  const image = drawnAs(area).getBoundingClientRect();
  const numbers = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  if (corners.length < 4) return image;
  const [xs, ys] = [corners.filter((_, i) => i % 2 === 0), corners.filter((_, i) => i % 2 === 1)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top);
}
