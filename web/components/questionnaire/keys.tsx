"use client";

import { useEffect, useEffectEvent } from "react";

const HELP = [
  ["A", "approve, and go on"],
  ["O", "next open row"],
  ["J K", "down, up"],
  ["E", "edit"],
  ["Esc", "stop editing"],
  ["Y N", "yes, no"],
  ["1 2 3", "use a sentence"],
  ["U", "undo"],
  ["/", "search"],
];
const SAME_AS: Record<string, string> = { arrowdown: "j", arrowup: "k" };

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
    // The arrows scroll the source while it has the focus, and a key that is held down approves nothing unseen.
    if ((key in SAME_AS && target.closest("[aria-label=Source]")) || (event.repeat && name === "a")) return;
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

export function KeyHelp() {
  return (
    <p className="text-soft hidden flex-wrap gap-x-4 gap-y-1 px-1 text-xs lg:flex">
      {HELP.map(([keys, meaning]) => (
        <span key={keys} className="space-x-1">
          {keys.split(" ").map((key) => (
            <kbd key={key}>{key}</kbd>
          ))}
          <span>{meaning}</span>
        </span>
      ))}
    </p>
  );
}
