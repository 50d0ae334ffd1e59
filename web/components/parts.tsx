"use client";

import { Check, CircleAlert, Copy, Info, TriangleAlert } from "lucide-react";
import { useState, type ReactNode } from "react";

const TONES = {
  good: "bg-good/10 text-good",
  warn: "bg-warn/10 text-warn",
  bad: "bg-bad/10 text-bad",
  plain: "bg-inset text-soft",
};
const ICONS = { good: Check, warn: TriangleAlert, bad: CircleAlert, plain: Info };
export type Tone = keyof typeof TONES;

export function Badge({ tone = "plain", title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span title={title} className={`rounded-full px-2.5 py-0.5 text-xs font-medium ${TONES[tone]}`}>
      {children}
    </span>
  );
}

export function Notice({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div role={tone === "bad" ? "alert" : undefined} className={`flex gap-2 rounded-xl p-3 text-sm ${TONES[tone]}`}>
      <Icon size={16} className="mt-0.5 shrink-0" />
      <div className="min-w-0 whitespace-pre-line">{children}</div>
    </div>
  );
}

export function Intro({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="m-auto flex max-w-lg flex-col items-center gap-4 py-10 text-center">
      <h1 className="text-3xl font-semibold tracking-tight">{title}</h1>
      {children}
    </div>
  );
}

export function CopyButton({ text, what }: { text: string; what: string }) {
  const [outcome, setOutcome] = useState("");
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // Browsers keep the clipboard from a page that came over plain HTTP from another machine.
      setOutcome("Select the text to copy it");
    }
    setTimeout(() => setOutcome(""), 2500);
  }
  return (
    <button className="button plain" aria-label={outcome || `Copy the ${what}`} onClick={copy}>
      <Copy size={15} />
      <span role="status" className="text-xs empty:hidden">
        {outcome}
      </span>
    </button>
  );
}
