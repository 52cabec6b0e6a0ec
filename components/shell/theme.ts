const KEY = "limitproof.theme";

/** Runs before the first paint, so that a chosen theme never flashes the other. */
export const THEME_SCRIPT = `try{document.documentElement.dataset.theme=localStorage.getItem("${KEY}")??""}catch{}`;

/** Switching back to the system's theme forgets the choice, so the page follows the system again. */
export function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = next === system ? "" : next;
  localStorage.setItem(KEY, dataset.theme);
}
