// Reading computed styles is most of a walk's time, so those that every element is asked for are read once.

export class Look {
  readonly style: CSSStyleDeclaration;
  readonly display: string;
  /** It is a part of its line, or has no box. */
  readonly inline: boolean;
  readonly overflowY: string;
  private knownCursor?: string;
  private knownToCollapse?: boolean;

  constructor(element: Element) {
    this.style = getComputedStyle(element);
    this.display = this.style.display;
    this.inline = /^(inline|contents|ruby)/.test(this.display);
    this.overflowY = /^(inline|contents|none|table-row)$/.test(this.display) ? "visible" : this.style.overflowY;
  }

  /** Its white space and line breaks show as single spaces. */
  get collapses(): boolean {
    this.knownToCollapse ??= this.style.whiteSpaceCollapse === "collapse";
    return this.knownToCollapse;
  }

  get cursor(): string {
    this.knownCursor ??= this.style.cursor;
    return this.knownCursor;
  }
}
