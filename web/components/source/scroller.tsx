"use client";

import { useEffect, useRef, useState, type ReactNode } from "react";
import { useSettled } from "@/lib/hooks";

/** The spans to mark in a part or a page. The first are `quotes`, the rest matches, and one may be the `target`. */
export interface Marking {
  query: string;
  quotes: number;
  target: number;
}

const TAKING_OVER = ["wheel", "touchstart", "pointerdown", "keydown"];

/** Keeps the target in view while what is around it loads, until the reader scrolls or the `aim` changes. */
export function Scroller({ unit, aim, children }: { unit: number; aim: string; children: ReactNode }) {
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const box = scroller.current!;
    // scrollIntoView would move the page too.
    function align() {
      const mark = box.querySelector("[data-target]");
      const found = (mark ?? box.querySelector(`[data-unit="${unit}"]`))?.getBoundingClientRect();
      const frame = box.getBoundingClientRect();
      if (!found) return;
      box.scrollTop += found.top - frame.top - (mark ? box.clientHeight / 3 : 20);
      if (!mark || (found.right <= frame.right && found.left >= frame.left)) return;
      // A column that is half under the pinned one would show half of each figure.
      const [pinned, ...cells] = [...(mark.closest("tr")?.querySelectorAll("td:not(.number)") ?? [])];
      const start = pinned?.getBoundingClientRect().width ?? 16;
      const fits = (left: number) => found.right - left + start + 16 <= box.clientWidth;
      const left = cells.map((cell) => cell.getBoundingClientRect().left).find(fits) ?? found.left;
      box.scrollLeft += left - frame.left - start;
    }
    const [changes, sizes] = [new MutationObserver(align), new ResizeObserver(align)];
    changes.observe(box, { subtree: true, childList: true, attributeFilter: ["data-target"] });
    sizes.observe(box);
    const following = new AbortController();
    following.signal.onabort = () => (changes.disconnect(), sizes.disconnect());
    for (const name of TAKING_OVER)
      box.addEventListener(name, () => following.abort(), { passive: true, signal: following.signal });
    return () => following.abort();
  }, [unit, aim]);
  return (
    <div
      ref={scroller}
      role="document"
      aria-label="The document"
      tabIndex={0}
      className="min-h-0 flex-1 overflow-auto overscroll-contain -outline-offset-2"
    >
      {children}
    </div>
  );
}

/** Whether an element is within a screen of being seen, and not only being scrolled past. */
export function useNearness() {
  const element = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const root = element.current!.closest("[role=document]");
    const observer = new IntersectionObserver((seen) => setNear(seen.at(-1)!.isIntersecting), {
      root,
      rootMargin: "100% 10000px",
    });
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  return [element, useSettled(isNear, 80)] as const;
}
