"use client";

import { useEffect, useRef } from "react";
import { Inline } from "@/components/inline";
import { Failure, Message } from "@/components/messages";
import { Notice } from "@/components/parts";
import { Quotes } from "@/components/quotes";
import { call } from "@/lib/api";
import { useAction } from "@/lib/hooks";
import { useKept } from "@/lib/tab";
import type { QuizQuestion, QuizResult } from "@/lib/types";

interface Progress {
  at: number;
  typed: string;
  results: Record<number, QuizResult>;
}

/** One question at a time. Where the student is survives a reload. */
export function Quiz({ questions, onClose }: { questions: QuizQuestion[]; onClose: () => void }) {
  const [progress = { at: 0, typed: "", results: {} }, keep] = useKept<Progress>(`quiz ${questions[0].id}`);
  const { at, typed, results } = progress;
  const [question, result] = [questions[at], results[at]];
  const isSettled = result?.outcome === "right" || result?.outcome === "wrong";
  const judging = useAction();
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    section.current?.scrollIntoView({ block: "nearest" });
    section.current?.querySelector<HTMLElement>("input:enabled, [data-next]")?.focus({ preventScroll: true });
  }, [at, result]);

  function reply(reply: string) {
    if (judging.isBusy || !reply.trim()) return;
    judging.run(async () => {
      const judged = await call<QuizResult>(`quiz/${question.id}`, "POST", { reply });
      keep({ at, typed: judged.outcome === "asked" ? "" : reply, results: { ...results, [at]: judged } });
    });
  }
  const close = () => (keep(undefined), onClose());
  const right = Object.values(results).filter(({ outcome }) => outcome === "right").length;

  return (
    <section ref={section} aria-label="Check yourself" className="glass scroll-mb-36 space-y-3 p-5 pt-3">
      <header className="flex items-center justify-between gap-2">
        <h2 className="font-semibold">Check yourself{question && `: ${at + 1} of ${questions.length}`}</h2>
        <button className="button plain" data-next={!question || undefined} onClick={close}>
          Close
        </button>
      </header>
      {!question ? (
        <p role="status">
          {right} of {questions.length} right.{right < questions.length && " What you missed comes back tomorrow."}
        </p>
      ) : (
        <>
          <p className="whitespace-pre-wrap">
            <Inline text={question.text} />
          </p>
          {question.options.map((option, index) => {
            const said = `${"ABCDEF"[index]}) ${option}`;
            return (
              <button
                key={index}
                className="button w-full justify-start py-1.5 text-left font-normal"
                aria-pressed={isSettled && option === result.answer}
                disabled={isSettled || judging.isBusy}
                onClick={() => reply(said)}
              >
                <span>
                  <Inline text={said} />
                </span>
              </button>
            );
          })}
          <form className="flex gap-2" onSubmit={(event) => (event.preventDefault(), reply(typed))}>
            <input
              aria-label="Your reply"
              placeholder="Your reply, or ask what a word means"
              autoComplete="off"
              maxLength={2000}
              value={typed}
              disabled={isSettled}
              onChange={(event) => keep({ ...progress, typed: event.target.value })}
              className="field min-w-0 flex-1"
            />
            <button className="button" disabled={isSettled || judging.isBusy || !typed.trim()}>
              {judging.isBusy ? "Checking…" : "Check"}
            </button>
          </form>
          <div role="status" className="space-y-3 empty:hidden">
            {result && <Verdict result={result} />}
          </div>
          <Failure error={judging.error} />
          {isSettled && (
            <button data-next className="button primary" onClick={() => keep({ results, at: at + 1, typed: "" })}>
              {at + 1 < questions.length ? "Next question" : "Finish"}
            </button>
          )}
        </>
      )}
    </section>
  );
}

function Verdict({ result: { outcome, feedback, answer, reason, citations } }: { result: QuizResult }) {
  const verdict = { right: "Right.", wrong: `Not quite. The answer is: ${answer}\n`, asked: "", unjudged: "" }[outcome];
  return (
    <>
      <Notice tone={outcome === "right" ? "good" : outcome === "asked" ? "plain" : "warn"}>
        {outcome === "unjudged" ? (
          <Message text={feedback} />
        ) : (
          <Inline text={[verdict, feedback, reason].filter(Boolean).join(" ")} />
        )}
      </Notice>
      {outcome === "wrong" && <Quotes quotes={citations} />}
    </>
  );
}
