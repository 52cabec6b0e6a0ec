/**
 * When the control that has the focus leaves the page, as Kill does once it has worked, the focus would fall to the top.
 * This hands it to the nearest thing around that control which is still there. Returns the way to stop.
 */
export function keepFocusInPlace(): () => void {
  let path: HTMLElement[] = [];
  const note = (event: FocusEvent): void => {
    path = event.composedPath().filter((target) => target instanceof HTMLElement);
  };
  const observer = new MutationObserver(() => {
    if (path[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const around = path.find(({ isConnected }) => isConnected);
    path = [];
    if (!around || around === document.body) return;
    if (!around.hasAttribute("tabindex")) around.tabIndex = -1;
    around.focus({ preventScroll: true });
  });
  document.addEventListener("focusin", note);
  observer.observe(document.body, { childList: true, subtree: true });
  return () => {
    document.removeEventListener("focusin", note);
    observer.disconnect();
  };
}
