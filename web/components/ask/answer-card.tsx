"use client";

import { CircleDashed, CircleHelp, GitCompareArrows, Hourglass, SearchX, TextSearch } from "lucide-react";
import Link from "next/link";
import { useEffect, useRef, type ReactNode } from "react";
import { Message, Warnings } from "@/components/messages";
import { CopyButton, Notice } from "@/components/parts";
import { CitedText, ClosestText, SideBySide } from "@/components/quotes";
import { Standing } from "@/components/standing";
import { Question, Trail } from "@/components/steps";
import { useSetup } from "@/lib/hooks";
import { isAtLeast } from "@/lib/views";
import type { Answer } from "@/lib/types";
import { counted, listed, percent, placeOf } from "@/lib/words";

const SHORT_ANSWER = 80;
const KINDS = {
  partial: ["Partly answered", CircleDashed, "text-warn", "border-l-warn"],
  conflict: ["The sources disagree", GitCompareArrows, "text-bad", "border-l-bad"],
  which: ["Which do you mean?", CircleHelp, "text-accent", "border-l-accent"],
  reading: ["Files were still being read", Hourglass, "text-warn", "border-l-warn"],
  closest: ["No answer. Closest text, not confirmed", TextSearch, "text-soft", "border-l-soft"],
  nothing: ["No answer", SearchX, "text-soft", "border-l-soft"],
} as const;

function kindOf({ status, reason, text, leads, warnings }: Answer): keyof typeof KINDS | undefined {
  if (status === "answered") return undefined;
  if (reason === "conflict") return text.endsWith("so say which one you mean.") ? "which" : "conflict";
  if (reason === "partial") return "partial";
  if (warnings.some((each) => each.includes("still being read, and so not searched"))) return "reading";
  return leads.length ? "closest" : "nothing";
}

interface Props {
  answer: Answer & { changed?: string[] };
  isSought?: boolean;
  /** Without `documents`, it asks those that are chosen. */
  onAsk?: (question: string, documents?: string[]) => void;
  children?: ReactNode;
}

export function AnswerCard({ answer, isSought, onAsk, children }: Props) {
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isSought) card.current?.scrollIntoView({ block: "start" });
  }, [isSought]);
  const { text, claims, leads, sources, changed = [] } = answer;
  const [kind, asked] = [kindOf(answer), answer.interpreted_as ?? answer.question];
  const [title, Icon, colour, edge] = kind ? KINDS[kind] : [];
  const isAConflict = answer.reason === "conflict";
  const quoted = [
    ...claims.flatMap((claim) => claim.citations).map((each) => `“${each.quote}” (${placeOf(each)})`),
    ...leads.map((each) => `${isAConflict ? "" : "Closest text, not confirmed: "}“${each.text}” (${placeOf(each)})`),
  ];

  return (
    <article ref={card} className="scroll-mt-20 space-y-3">
      <Question text={answer.question} readAs={answer.interpreted_as}>
        {sources.length > 0 && sources[0] !== "*" && `Asked of ${listed(sources)} alone`}
      </Question>
      <div className={`glass space-y-3 p-5 ${kind ? `border-l-4 ${edge}` : ""}`}>
        {changed.length > 0 && (
          <Notice tone="warn">
            Changed or removed since this answer: {listed(changed)}. It may no longer hold.{" "}
            {onAsk && (
              <button className="font-medium underline" onClick={() => onAsk(asked)}>
                Ask again
              </button>
            )}
          </Notice>
        )}
        {Icon && (
          <h3 className={`flex items-center gap-2 font-semibold ${colour}`}>
            <Icon size={18} className="shrink-0" /> {title}
          </h3>
        )}
        <div role={isSought ? "status" : undefined} className="space-y-3">
          {kind === "partial" ? (
            <CitedText text={text.split(" I don't know: ")[0]} claims={claims} asked={asked} />
          ) : kind ? (
            <p>{text}</p>
          ) : (
            <CitedText
              text={text}
              claims={claims}
              asked={asked}
              className={text.length < SHORT_ANSWER && claims.length < 2 ? "text-2xl font-medium" : undefined}
            />
          )}
        </div>
        {kind === "partial" && <Missing parts={answer.missing} onAsk={onAsk} />}
        {kind === "partial" && leads.length > 0 && (
          <p className="text-soft text-xs font-medium">Closest text, not confirmed</p>
        )}
        {isAConflict ? <SideBySide passages={leads} /> : <ClosestText leads={leads} />}
        {kind && onAsk && <NextStep answer={answer} kind={kind} onAsk={onAsk} />}
        <Warnings warnings={answer.warnings} />
        {!kind && <Standing {...answer} />}
        <div className="border-line flex flex-wrap items-start gap-x-2 border-t pt-2">
          <Trail summary="Details" steps={answer.steps}>
            {answer.remarks && <Message text={answer.remarks} />}
            {answer.score !== null && `Its score is ${answer.score.toFixed(2)}, of 1. `}
            {`It took ${counted(answer.attempts, "attempt")}. `}
            {answer.calibrated
              ? `The threshold is calibrated for at most ${percent(answer.max_error)} wrong answers.`
              : `The threshold aims for at most ${percent(answer.max_error)} wrong answers, which has not been measured on your documents.`}
          </Trail>
          <CopyButton text={[text, ...new Set(quoted)].join("\n")} what="answer" />
          {children}
        </div>
      </div>
    </article>
  );
}

function Missing({ parts, onAsk }: { parts: string[] } & Pick<Props, "onAsk">) {
  return (
    <div className="border-warn space-y-1 rounded-xl border border-dashed p-3 text-sm">
      <p className="text-warn font-medium">I don&apos;t know</p>
      {parts.map((part, index) => (
        <p key={index} className="flex items-center justify-between gap-2">
          {part}
          {onAsk && (
            <button className="button shrink-0" onClick={() => onAsk(part)}>
              Ask this alone
            </button>
          )}
        </p>
      ))}
    </div>
  );
}

function NextStep({ answer, kind, onAsk }: { kind: keyof typeof KINDS } & Required<Pick<Props, "answer" | "onAsk">>) {
  const setup = useSetup().data;
  const { reason, choices, leads, sources } = answer;
  const asked = answer.interpreted_as ?? answer.question;
  const asking = (label: string, question: string, documents?: string[]) => (
    <button key={label} className="button py-1 text-left" onClick={() => onAsk(question, documents)}>
      {label}
    </button>
  );
  const going = (label: string, path: string) => (
    <Link key={label} href={path} className="button">
      {label}
    </Link>
  );
  const files = [...new Set(leads.map((each) => each.source))].filter((source) => !/^https?:/.test(source));
  const further = [
    sources.length > 0 && asking("Ask all documents", asked, []),
    isAtLeast("editor", setup) && going("Add documents", "/documents/"),
    !setup?.model && setup?.is_administrator && reason === "unsupported" && going("Choose a chat model", "/settings/"),
  ];
  const narrowed = (choice: string) =>
    `${asked.replace(/[?.! ]+$/, "")} ${/^\d{4}$/.test(choice) ? "in" : "for"} ${choice}?`;
  const [advice, buttons] = {
    which: [
      choices.length ? "Choose one." : "Type which one below.",
      choices.map((each) => asking(each, narrowed(each))),
    ],
    conflict: [
      "Read both. If one is out of date, replace or remove it.",
      [
        ...(files.length > 1 ? files : []).map((file) => asking(`Ask only ${file}`, asked, [file])),
        going("Open Documents", "/documents/"),
      ],
    ],
    reading: ["", [asking("Ask again", asked)]],
    partial: ["", further],
    closest: ["Read it in its place, or ask in other words.", further],
    nothing: [
      reason === "not_found" ? "Nothing was found in the documents. Try other words." : answer.remarks,
      further,
    ],
  }[kind];
  return (
    <div className="flex flex-wrap items-center gap-2">
      <p className="text-soft text-sm empty:hidden">
        {reason === "language" ? "The models can judge only English. Ask in English, of English documents." : advice}
      </p>
      {buttons}
    </div>
  );
}
