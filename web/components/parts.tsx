"use client";

import { Check, CircleAlert, Copy, Info, TriangleAlert } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Basis, Confidence } from "@/lib/types";
import { percent } from "@/lib/words";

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

export function Failure({ error }: { error?: Error }) {
  return error ? <Notice tone="bad">{error.message}</Notice> : null;
}

export function Warnings({ warnings }: { warnings: string[] }) {
  return warnings.map((warning) => (
    <Notice key={warning} tone="warn">
      {warning}
    </Notice>
  ));
}

export function Intro({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="m-auto flex max-w-lg flex-col items-center gap-4 py-10 text-center">
      <h1 className="text-3xl font-semibold tracking-tight">{title}</h1>
      {children}
    </div>
  );
}

const CONFIDENCES = {
  HIGH: ["good", "High confidence"],
  MEDIUM: ["warn", "Medium confidence"],
  LOW: ["plain", "No answer"],
  partial: ["warn", "Partly answered"],
} as const;
const BASES = { approved: "An approved answer", web: "Rests on the web", model: "The model's own knowledge" };

interface StandingProps {
  confidence: Confidence;
  score: number | null;
  basis: Basis | null;
  max_error: number | null;
  calibrated: boolean;
  reason?: string | null;
}

function Calibration({ calibrated, confidence, max_error }: StandingProps & { max_error: number }) {
  const rate = `at most ${percent(max_error)} wrong`;
  if (calibrated) {
    return (
      <Badge tone="good" title={`Calibrated on your documents for ${rate}.`}>
        Calibrated for {rate}
      </Badge>
    );
  }
  // Without an answer there is no quote to check.
  if (confidence === "LOW") return null;
  return (
    <Badge title={`The error rate has not been measured on your documents. The default threshold aims for ${rate}.`}>
      Check the quote: error rate not measured
    </Badge>
  );
}

export function Standing(props: StandingProps) {
  const [tone, label] = CONFIDENCES[props.reason === "partial" ? "partial" : props.confidence];
  return (
    <>
      <Badge tone={tone}>
        {label}
        {props.score !== null && ` · ${props.score.toFixed(2)}`}
      </Badge>
      {props.max_error !== null && (props.basis === "documents" || props.basis === "web") && (
        <Calibration {...props} max_error={props.max_error} />
      )}
      {props.basis && props.basis !== "documents" && (
        <Badge tone={props.basis === "approved" ? "good" : "warn"}>{BASES[props.basis]}</Badge>
      )}
    </>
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
    <button className="button plain" aria-label={`Copy the ${what}`} onClick={copy}>
      <Copy size={15} />
      <span role="status" className="text-xs empty:hidden">
        {outcome}
      </span>
    </button>
  );
}
