"use client";

import { LoaderCircle, Square } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { Inline } from "@/components/inline";
import { Advised } from "@/components/messages";
import { Notice } from "@/components/parts";
import { reworded } from "@/lib/remedies";
import type { useRun } from "@/lib/runs";
import type { Step } from "@/lib/types";
import { costOf } from "@/lib/words";

const HEALING = ["rewrite", "correct", "search_web"];

export function Question({ text, readAs, children }: { text: string; readAs?: string | null; children?: ReactNode }) {
  return (
    <div className="px-1">
      <h2 className="text-lg font-semibold whitespace-pre-wrap">
        <Inline text={text} />
      </h2>
      {readAs && (
        <p className="text-soft text-sm whitespace-pre-wrap">
          Read as: <Inline text={readAs} />
        </p>
      )}
      {children && <p className="text-soft text-sm">{children}</p>}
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
            {reworded(step.detail)} · <span className="whitespace-nowrap">{costOf(step)}</span>
          </span>
        </li>
      ))}
    </ol>
  );
}

/** The steps that the server has reported so far, or why it failed. */
export function UnderWay({ run, start, stop, children }: ReturnType<typeof useRun> & { children?: ReactNode }) {
  const box = useRef<HTMLElement>(null);
  // The first card is brought into view, and then the page stays where it is.
  const news =
    run?.failure ?? (run?.cards && Object.keys(run.cards).some((name) => name !== "intent") ? null : run?.steps.length);
  useEffect(() => {
    box.current?.scrollIntoView({ block: news === null ? "start" : "nearest" });
  }, [news]);
  if (!run) return null;
  return (
    <section ref={box} className="scroll-mt-20 scroll-mb-32 space-y-4 md:scroll-mt-4">
      <Question text={run.body.question} />
      {!run.failure && children}
      {run.failure ? (
        <>
          <Notice tone="bad">
            <Advised {...run.failure} />
          </Notice>
          <div className="flex gap-2">
            <button className="button" onClick={() => start(run.body)}>
              Try again
            </button>
            <button className="button plain" onClick={stop}>
              Dismiss
            </button>
          </div>
        </>
      ) : (
        <div role="status" aria-label="Progress" className="glass space-y-2 p-5">
          <StepList steps={run.steps} />
          <p className="text-soft flex items-center gap-2 text-sm">
            <LoaderCircle size={14} className="motion-safe:animate-spin" /> Working…
            {/* The second click of a double click on Send may land here. */}
            <button className="button ml-2" onClick={({ detail }) => detail < 2 && stop()}>
              <Square size={12} /> Stop
            </button>
          </p>
        </div>
      )}
    </section>
  );
}

export function Trail({ summary, steps, children }: { summary: string; steps: Step[]; children?: ReactNode }) {
  return (
    <details className="min-w-0 flex-1">
      <summary className="text-soft rounded py-2 text-sm">{summary}</summary>
      {children && <p className="text-soft pb-2 text-sm">{children}</p>}
      <StepList steps={steps} />
    </details>
  );
}
