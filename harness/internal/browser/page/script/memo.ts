/** Remembers each result for the rest of one walk, and forgets it before the page can change anything. */
export function duringOneWalk<K, V extends object>(compute: (key: K) => V): (key: K) => V {
  const known = new Map<K, V>();
  return (key) => {
    let value = known.get(key);
    if (!value) {
      if (known.size === 0) queueMicrotask(() => known.clear());
      value = compute(key);
      known.set(key, value);
    }
    return value;
  };
}
