import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

/** An element's inner width, kept current. */
export function useWidth(element: RefObject<HTMLElement>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return;
    const measure = () => setWidth(target.clientWidth);
    // Waiting for the next frame keeps the new layout out of the observer's own turn.
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(target);
    measure();
    return () => observer.disconnect();
  }, []);
  return width;
}
