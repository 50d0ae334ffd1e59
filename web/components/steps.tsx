"use client";

import { LoaderCircle } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Step } from "@/lib/types";
import { costOf } from "@/lib/words";

const HEALING = ["rewrite", "correct", "search_web"];

export function Question({ text, readAs }: { text: string; readAs?: string | null }) {
  return (
    <div className="px-1">
      <h2 className="text-lg font-semibold whitespace-pre-wrap">{text}</h2>
      {readAs && <p className="text-soft text-sm whitespace-pre-wrap">Read as: {readAs}</p>}
    </div>
  );
}

function StepList({ steps }: { steps: Step[] }) {
  return (
    <ol className="border-line ml-1.5 space-y-1.5 border-l text-sm">
      {steps.map((step, index) => (
        <li key={index} className="relative pl-4">
          <span
            className={`absolute top-1.5 -left-[4.5px] size-2 rounded-full ${HEALING.includes(step.name) ? "bg-warn" : "bg-accent"}`}
          />
          <span className="font-medium">{step.name.replace("_", " ")}</span>{" "}
          <span className="text-soft">
            {step.detail} · <span className="whitespace-nowrap">{costOf(step)}</span>
          </span>
        </li>
      ))}
    </ol>
  );
}

/** The steps that the server has reported so far. */
export function Loader({ question, steps }: { question: string; steps: Step[] }) {
  const box = useRef<HTMLElement>(null);
  useEffect(() => void box.current?.scrollIntoView({ block: "nearest" }), [steps.length]);
  return (
    <section ref={box} className="scroll-mb-28 space-y-3">
      <Question text={question} />
      <div role="status" aria-label="Progress" className="glass space-y-2 p-5">
        <StepList steps={steps} />
        <p className="text-soft flex items-center gap-2 text-sm">
          <LoaderCircle size={14} className="motion-safe:animate-spin" /> Working…
        </p>
      </div>
    </section>
  );
}

export function Trail({ summary, steps }: { summary: string; steps: Step[] }) {
  return (
    <details>
      <summary className="text-soft rounded py-1 text-sm">{summary}</summary>
      <div className="pt-2">
        <StepList steps={steps} />
      </div>
    </details>
  );
}
