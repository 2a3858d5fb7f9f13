// Places papers from left to right: a band for each year, and reading order within it.

const EMPTY_YEAR = 0.3; // of the room that a paper gets
const MOST_EMPTY_YEARS = 4;

/** Returns the `bands`, each `{ year, left, right }`, and `xOf`, a Map from paper to pixels. */
export function timeline(papers, width, margin) {
  const byYear = Map.groupBy(papers, (paper) => paper.year);
  const years = [...byYear.keys()].sort((a, b) => (a ?? Infinity) - (b ?? Infinity));

  // In steps of one paper. A long silence is shortened, or one classic would squeeze the rest.
  let end = 0;
  const spans = years.map((year, index) => {
    const silence = index > 0 && year !== null ? year - years[index - 1] - 1 : 0;
    const start = end + Math.min(silence, MOST_EMPTY_YEARS) * EMPTY_YEAR;
    end = start + byYear.get(year).length;
    return { year, start, end };
  });

  const step = (width - 2 * margin) / Math.max(end - 1, 3);
  const pixels = (steps) => width / 2 + (steps - end / 2) * step;
  const xOf = new Map();
  for (const { year, start } of spans) {
    byYear.get(year).forEach((paper, index) => xOf.set(paper, pixels(start + index + 0.5)));
  }
  const bands = spans.map((span) => ({
    year: span.year,
    left: span.start === 0 ? 0 : pixels(span.start),
    right: span.end === end ? width : pixels(span.end),
  }));
  return { bands, xOf };
}
