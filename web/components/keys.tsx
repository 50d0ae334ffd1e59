"use client";

import { useEffect, useEffectEvent } from "react";

const SAME_AS: Record<string, string> = { arrowdown: "j", arrowup: "k" };
const DECIDING: (string | undefined)[] = ["a", "r", "w"];

/** Single keys act outside the fields. Within one, Escape leaves it, and Ctrl+Enter approves. */
export function useKeys(actions: Record<string, (() => void) | undefined>) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target as HTMLElement;
    const key = event.key.toLowerCase();
    const withCtrl = event.ctrlKey || event.metaKey;
    const isInAField = target.matches("input, textarea, select");
    if (event.altKey || event.isComposing || target.closest("dialog, aside")) return;
    if (isInAField && (key === "escape" || (key === "enter" && (withCtrl || target.matches("input"))))) target.blur();
    let name: string | undefined = isInAField ? undefined : (SAME_AS[key] ?? key);
    if (withCtrl) name = key === "enter" ? "a" : key === "z" && !isInAField ? "u" : undefined;
    // The arrows scroll the source while it has the focus, and a key that is held down decides nothing unseen.
    if ((key in SAME_AS && target.closest("[aria-label=Source]")) || (event.repeat && DECIDING.includes(name))) return;
    const action = name && actions[name];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
