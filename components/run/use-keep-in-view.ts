import { useEffect, useRef, type RefObject } from "react";

/** Keeps an element in view while it has the focus, as what stands above it on the page grows. */
export function useKeepInView(active: boolean): RefObject<HTMLDivElement | null> {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = ref.current;
    if (!active || !element?.parentElement) return;
    const observer = new ResizeObserver(() => {
      if (element.contains(document.activeElement)) element.scrollIntoView({ block: "nearest" });
    });
    observer.observe(element.parentElement);
    return () => observer.disconnect();
  }, [active]);
  return ref;
}
