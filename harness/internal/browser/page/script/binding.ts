// The way to the harness between its calls.

/** It exists in this world alone. */
declare const portholeTell: (payload: string) => void;

type News = { stirs: number } | { field: number; secret: string; entered: boolean };

export function tellHarness(news: News): void {
  portholeTell(JSON.stringify(news));
}
