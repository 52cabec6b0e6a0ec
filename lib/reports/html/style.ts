export const STYLE = `
:root { --page: #fff; --sunken: #f5f6f8; --line: #e0e2e7; --ink: #17191e; --muted: #5d636f; --accent: #2b59d0;
  --good: #14713f; --good-soft: #ebf7f0; --warn: #875400; --warn-soft: #fdf5e4; --bad: #bd1f2b; --bad-soft: #fef1f1;
  --cpu: #3b6fe8; --memory: #0d9488; --pids: #8259e0;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --page: #131519; --sunken: #1c1f24; --line: #2d3139; --ink: #e9eaee; --muted: #9ba1ad;
    --accent: #86a8ff; --good: #5fcf92; --good-soft: #13241c; --warn: #eab75a; --warn-soft: #282013; --bad: #ff8b8b;
    --bad-soft: #2a1619; --cpu: #6f98fb; --memory: #37c2b3; --pids: #ab8ff5 }
}
* { box-sizing: border-box; margin: 0 }
body { max-width: 64rem; margin: 0 auto; padding: 2rem 1.25rem; background: var(--page); color: var(--ink);
  font: 14px/1.5 ui-sans-serif, -apple-system, "Segoe UI", Roboto, "Noto Sans", system-ui, sans-serif;
  font-variant-numeric: tabular-nums; overflow-wrap: break-word }
body > header { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 1rem; margin-bottom: 2rem;
  padding-bottom: .75rem; border-bottom: 2px solid var(--ink) }
body > footer { margin-top: 3rem; padding-top: .75rem; border-top: 1px solid var(--line); font-size: 12px }
a { color: var(--accent) }
.title { margin-bottom: 1rem; font-size: 1.5rem; line-height: 1.25; letter-spacing: -.01em }
.heading { margin: 2rem 0 .6rem; font-size: 1rem; font-weight: 600; break-after: avoid }
summary { cursor: pointer }
.muted, thead th, dt, body > footer { color: var(--muted) }
.small { font-size: 12px }
code, pre { font: 12px/1.55 var(--mono); overflow-wrap: anywhere }
dd .muted code { font-size: 11px }
pre { white-space: pre-wrap; tab-size: 4 }
.block { padding: .7rem .9rem; border-radius: 6px; background: var(--sunken); overflow: hidden }
.numbered { counter-reset: line }
.numbered span { display: block; min-height: 1.55em; padding-left: 6ch; position: relative; counter-increment: line }
.numbered span::before { content: counter(line); position: absolute; left: 0; width: 4ch; text-align: right; color: var(--muted) }
.good { --tone: var(--good); --soft: var(--good-soft) }
.warn { --tone: var(--warn); --soft: var(--warn-soft) }
.bad { --tone: var(--bad); --soft: var(--bad-soft) }
.plain { --tone: var(--muted); --soft: var(--sunken) }
.banner { margin-top: .6rem; padding: .7rem .9rem; border-left: 3px solid var(--tone); border-radius: 0 6px 6px 0;
  background: var(--soft); break-inside: avoid }
.status { color: var(--tone); font-weight: 600; white-space: nowrap }
.banner .status { margin-right: .5em }
tr.bad { background: var(--soft) }
dl { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: .8rem 1.5rem; margin-top: 1.5rem }
dl > div { break-inside: avoid }
dl .wide { grid-column: span 2 }
dt { font-size: 12px }
table { width: 100%; border-collapse: collapse; text-align: left }
th, td { padding: .45rem .6rem; vertical-align: baseline }
thead th { font-size: 12px; font-weight: 500 }
tbody th { font-weight: 600 }
tbody tr { border-top: 1px solid var(--line); break-inside: avoid }
.tight { white-space: nowrap; width: 1% }
.verdicts td:last-child { width: 37% }
.evidence { table-layout: fixed; font-size: 12px }
.evidence th:first-child { width: 15% }
.evidence th:last-child { width: 47% }
.charts { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 1.25rem; break-inside: avoid }
figcaption .muted { display: block; font-size: 12px }
.figure { display: block; max-width: 100%; background: #fff }
svg { display: block; width: 100%; margin-top: .3rem; font-size: 10.5px; fill: var(--muted) }
svg path { fill: none; stroke: var(--line) }
svg .curve { stroke: var(--series); stroke-width: 1.75; stroke-linecap: round; stroke-linejoin: round }
svg .dots { stroke: var(--series); stroke-width: 5; stroke-linecap: round }
svg .limit { stroke: var(--tone); stroke-dasharray: 4 3 }
svg .limit-label { fill: var(--tone); paint-order: stroke; stroke: var(--page); stroke-width: 3 }
.cpu { --series: var(--cpu) } .memory { --series: var(--memory) } .pids { --series: var(--pids) }
.listed { margin-top: 3.5rem; padding-top: 2rem; border-top: 2px solid var(--ink); break-before: page }
@media screen { .listed { content-visibility: auto; contain-intrinsic-size: auto 2000px } }
@media screen and (max-width: 44rem) {
  dl { grid-template-columns: repeat(2, minmax(0, 1fr)) }
  .charts { grid-template-columns: minmax(0, 1fr) }
  table, tbody, th, td { display: block; padding: 0 }
  thead { display: none }
  tbody tr { display: block; padding: .5rem .4rem }
  .tight, .verdicts td:last-child, .evidence th:first-child { width: auto }
  td[data-label]::before { content: attr(data-label) ": "; color: var(--muted) }
}
@page { margin: 14mm }
@media print {
  body { max-width: none; padding: 0; font-size: 11px; print-color-adjust: exact }
  code, pre, dd .muted code, .evidence, .small, dt, thead th, figcaption .muted, body > footer { font-size: 9px }
  th, td { padding: .25rem .4rem }
  .heading { margin-top: 1.25rem; font-size: 13px }
  .listed { margin: 0; padding: 0; border: 0 }
  summary { list-style: none }
  details:not([open]) { display: none }
}`;
