"use client";

import { Check } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useDocuments } from "@/components/documents/document-list";
import { Uploader } from "@/components/documents/uploader";
import { Failure } from "@/components/messages";
import { Intro, Notice } from "@/components/parts";
import { useAction, useSetup } from "@/lib/hooks";
import type { Setup } from "@/lib/types";
import { addSamples } from "@/lib/uploads";
import { isAtLeast } from "@/lib/views";
import { counted } from "@/lib/words";

const SAMPLE_QUESTIONS = [
  "How long is the notice period?",
  "How much storage does the Pro plan have?",
  "Who founded the company?",
];

export function Welcome({ onAsk }: { onAsk: (question: string) => void }) {
  const setup = useSetup().data!;
  const hasSources = setup.documents || setup.approved || setup.web;
  if (!hasSources && !isAtLeast("editor", setup))
    return (
      <Intro title="There are no documents yet">
        <p className="text-soft">An editor of {setup.collection} can add some.</p>
      </Intro>
    );
  if (!hasSources || setup.models_to_fetch) return <FirstSteps setup={setup} />;
  return (
    <Intro title="What do you need to know?">
      <p className="text-soft">
        Every answer comes with its exact quote and place. If your documents do not say, citewell says so.
      </p>
      {setup.documents <= SAMPLE_QUESTIONS.length && <SampleQuestions onAsk={onAsk} />}
      <Unread setup={setup} />
      {setup.is_shared && (
        <p className="text-soft text-sm">
          Editors see the questions that go unanswered, without your name. An administrator can review any.
        </p>
      )}
      {!setup.model && setup.is_administrator && (
        <p className="text-soft text-sm">
          It answers more, and in whole sentences, with{" "}
          <Link href="/settings/" className="text-accent underline">
            a chat model
          </Link>
          .
        </p>
      )}
    </Intro>
  );
}

function SampleQuestions({ onAsk }: { onAsk: (question: string) => void }) {
  if (!useDocuments("").matching.some((each) => each.source === "samples/handbook.md")) return null;
  return (
    <div className="flex flex-wrap justify-center gap-2">
      {SAMPLE_QUESTIONS.map((question) => (
        <button key={question} className="button" onClick={() => onAsk(question)}>
          {question}
        </button>
      ))}
    </div>
  );
}

function Unread({ setup }: { setup: Setup }) {
  if (!setup.unread.length) return null;
  return (
    <Notice tone="warn">
      {counted(setup.unread.length, "file")} could not be read.{" "}
      <Link href="/documents/" className="font-medium underline">
        See why
      </Link>
    </Notice>
  );
}

function FirstSteps({ setup }: { setup: Setup }) {
  const sampling = useAction();
  const isReading = setup.work.some(({ kind }) => kind === "upload");
  const hasSome = setup.documents > 0 || isReading;
  const size = setup.download_mb ? ` (${(setup.download_mb / 1000).toFixed(1)} GB)` : "";
  return (
    <div className="m-auto w-full max-w-xl space-y-5 py-4">
      <h1 className="text-3xl font-semibold tracking-tight">Start with your documents</h1>
      <ol className="space-y-5">
        <FirstStep number={1} title="Add documents" isDone={hasSome}>
          {hasSome ? (
            <p className="text-soft">
              {isReading ? "They are being read." : `${counted(setup.documents, "document")} read.`}
            </p>
          ) : (
            <>
              <Uploader hint="citewell answers only from what you give it." showsOnlyFaults />
              <button
                className="button"
                disabled={sampling.isBusy}
                onClick={() => sampling.run(() => addSamples(setup))}
              >
                Or try three sample documents
              </button>
              <Failure error={sampling.error} />
            </>
          )}
          <Unread setup={setup} />
        </FirstStep>
        <FirstStep number={2} title="Get the models" isDone={!setup.models_to_fetch}>
          <p className="text-soft">
            {!setup.models_to_fetch
              ? "They are on this machine."
              : `They are downloaded once from Hugging Face${size}${hasSome ? "" : ", when you add documents"}, and then run on this machine.`}
          </p>
        </FirstStep>
        <FirstStep number={3} title="Ask" isDone={false}>
          <p className="text-soft">Every answer comes with its exact quote and place.</p>
        </FirstStep>
      </ol>
    </div>
  );
}

function FirstStep(props: { number: number; title: string; isDone: boolean; children: ReactNode }) {
  return (
    <li className="flex gap-3">
      <span
        className={`flex size-7 shrink-0 items-center justify-center rounded-full text-sm font-medium ${props.isDone ? "bg-accent text-on-accent" : "bg-inset"}`}
      >
        {props.isDone ? <Check size={16} role="img" aria-label="Done" /> : props.number}
      </span>
      <div className="min-w-0 flex-1 space-y-2">
        <h2 className="pt-0.5 font-semibold">{props.title}</h2>
        {props.children}
      </div>
    </li>
  );
}
