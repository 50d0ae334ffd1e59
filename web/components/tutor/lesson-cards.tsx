"use client";

import { useEffect, useRef, useState, type ReactNode } from "react";
import { Inline } from "@/components/inline";
import { Message, Warnings } from "@/components/messages";
import { Badge, CopyButton, Notice } from "@/components/parts";
import { CitedText, Quotes, SideBySide } from "@/components/quotes";
import { Question, Trail } from "@/components/steps";
import type { Card, Lesson } from "@/lib/types";
import { capitalised, costOf, counted, placeOf } from "@/lib/words";
import { DiffView } from "./diff-view";
import { Markdown } from "./markdown";

const PARTS = ["explanation", "simplification", "example"] as const;

type Part = (typeof PARTS)[number];
type AnyTeaching = Lesson[Part] & Partial<Lesson["explanation"] & Lesson["simplification"] & Lesson["example"]>;

interface Props {
  lesson: Lesson;
  isSought: boolean;
  /** Its cards were on screen as they came. */
  wasWatched: boolean;
  /** A later turn has tried its failed cards again. */
  wasRetried?: boolean;
  /** Follows this very lesson up. It is missing while another question is under way. */
  onFollow?: (question: string) => void;
}

export function LessonCards({ lesson, isSought, wasWatched, wasRetried, onFollow }: Props) {
  const article = useRef<HTMLElement>(null);
  const [staysPut] = useState(wasWatched);
  useEffect(() => {
    if (isSought && !staysPut) article.current?.scrollIntoView({ block: "start" });
  }, [isSought, staysPut]);
  const { intent, validation, parts } = lesson;
  const findings = validation.reviews.map(({ part, round, accurate, complete, criticism }) => {
    const faults = [!accurate && "not accurate", !complete && "not complete"].filter(Boolean).join(", ");
    const name = capitalised(part) + (round > 1 ? ", corrected" : "");
    return { passed: !faults, text: faults ? `${name}: ${faults}. ${criticism}` : `${name}: accurate and complete.` };
  });
  const retry = onFollow && !wasRetried ? () => onFollow("Try again") : undefined;

  return (
    <article ref={article} className="scroll-mt-20 space-y-4 md:scroll-mt-4">
      <Question text={lesson.question} readAs={lesson.interpreted_as} />
      <Warnings warnings={lesson.warnings} />
      {(!lesson.follows || intent.status === "failed") && <IntentCard intent={intent} />}
      {parts.map(
        (part, at) =>
          (!at || lesson[part].status !== "skipped" || lesson.usage.calls > 0) && (
            <TeachingCard
              key={part}
              part={part}
              card={lesson[part]}
              lesson={lesson}
              onFollow={onFollow}
              onRetry={retry}
            />
          ),
      )}
      {validation.status !== "skipped" && (
        <AgentCard
          name="Validation"
          card={validation}
          copied={findings.map((each) => each.text).join("\n")}
          onRetry={retry}
        >
          <Findings findings={findings} />
          {validation.status === "ok" && !validation.passed && (
            <Notice tone="warn">The lesson did not pass as a whole. Each card says why.</Notice>
          )}
        </AgentCard>
      )}
      <Trail summary={`How it got here: ${counted(lesson.steps.length, "step")}`} steps={lesson.steps} />
    </article>
  );
}

/** The cards of a lesson that is still being written. */
export function CardsSoFar({ cards, isFollowUp }: { cards: Partial<Lesson>; isFollowUp: boolean }) {
  return (
    <>
      {cards.intent && !isFollowUp && <IntentCard intent={cards.intent} />}
      {PARTS.map((part) => cards[part] && <TeachingCard key={part} part={part} card={cards[part]} />)}
    </>
  );
}

function IntentCard({ intent }: { intent: Lesson["intent"] }) {
  return (
    <AgentCard
      name="Intent"
      card={intent}
      copied={intent.subject && `${intent.subject}; ${intent.level}; ${intent.help}`}
    >
      {intent.subject && (
        <dl className="flex flex-wrap gap-x-8 gap-y-2">
          {(["subject", "level", "help"] as const).map((field) => (
            <div key={field} className="min-w-0">
              <dt className="text-soft text-xs">{capitalised(field)}</dt>
              <dd>
                <Inline text={capitalised(intent[field])} />
              </dd>
            </div>
          ))}
        </dl>
      )}
    </AgentCard>
  );
}

function AgentCard(props: {
  name: string;
  card: Card;
  copied: string;
  badges?: ReactNode;
  onRetry?: () => void;
  children: ReactNode;
}) {
  const { name, card } = props;
  return (
    <section aria-label={name} className="glass space-y-3 p-5 pt-3">
      <header className="flex min-h-9 flex-wrap items-center gap-x-2 gap-y-1">
        <h3 className="font-semibold">{name}</h3>
        {card.status === "failed" && <Badge tone="bad">Failed</Badge>}
        {card.status === "skipped" && <Badge>Skipped</Badge>}
        {props.badges}
        <span className="text-soft ml-auto flex items-center text-xs">
          {card.ms > 0 && costOf(card)}
          {props.copied && <CopyButton text={props.copied} what={name.toLowerCase()} />}
        </span>
      </header>
      {card.message && (
        <Notice tone={card.status === "failed" ? "bad" : "plain"}>
          <Message text={card.message} />
        </Notice>
      )}
      {card.status === "failed" && props.onRetry && (
        <button className="button" onClick={props.onRetry}>
          Try again
        </button>
      )}
      {props.children}
    </section>
  );
}

function withSources({ text, claims }: AnyTeaching) {
  const cited = claims.map(({ text, citations }) => `${text}\n(${[...new Set(citations.map(placeOf))].join("; ")})`);
  return claims.length ? cited.join("\n\n") : text;
}

/** With no `lesson`, it has not been to the validator yet. */
function TeachingCard(props: { part: Part; card: AnyTeaching; onRetry?: () => void } & Partial<Props>) {
  const { part, card, lesson, onFollow, onRetry } = props;
  const diffNamed = (start: string) => lesson?.diffs.find(({ name }) => name.startsWith(start));
  const [correction, changeId] = [diffNamed(`${part}:`), `change-${lesson?.id}-${part}`];
  const retelling = part === "simplification" && diffNamed("explanation to");
  const areNotes = card.status === "ok" && !card.calls;
  const steps = [...card.text.matchAll(/^\*\*Step (\d+)\.\*\*/gm)].map((found) => found[1]);

  function showChange() {
    const change = document.getElementById(changeId) as HTMLDetailsElement;
    change.open = true;
    change.scrollIntoView({ block: "start" });
  }
  const badges = (
    <>
      {card.status === "not_validated" && <Badge tone="warn">{lesson ? "Not validated" : "Not validated yet"}</Badge>}
      {card.status === "ok" && !areNotes && <Badge tone="good">Validated</Badge>}
      {card.basis === "documents" && <Badge>From your documents</Badge>}
      {card.basis === "model" && part === "explanation" && <Badge tone="warn">The model&apos;s own knowledge</Badge>}
      {correction?.runs.some(({ kind }) => kind !== "kept") && (
        <button className="text-accent rounded py-1 text-xs font-medium underline" onClick={showChange}>
          Corrected: see the change
        </button>
      )}
    </>
  );
  return (
    <AgentCard name={capitalised(part)} card={card} copied={withSources(card)} badges={badges} onRetry={onRetry}>
      {card.criticism && (
        <Notice tone="warn">
          <Inline text={card.criticism} />
        </Notice>
      )}
      {card.analogy && (
        <p className="text-accent font-medium">
          <Inline text={capitalised(card.analogy)} />
        </p>
      )}
      {areNotes ? (
        card.claims.map(({ text, citations }, at) => (
          <Quotes
            key={at}
            title={card.definition && at < 2 ? ["Definition", "Notes"][at] : undefined}
            quotes={citations}
            isCode={text.endsWith("```")}
          />
        ))
      ) : card.claims.length ? (
        <CitedText text={card.text} claims={card.claims} />
      ) : (
        card.text && <Markdown text={card.text} />
      )}
      {card.rejected?.map(({ text, reason }, index) => (
        <Notice key={index} tone="warn">
          Left out, since {reason}:{" "}
          <s>
            <Inline text={text} />
          </s>
        </Notice>
      ))}
      {card.conflict?.length ? <SideBySide passages={card.conflict} /> : null}
      <Findings
        title="Arithmetic, checked by code"
        findings={(card.calculations ?? []).map(({ text, value, is_right }) => ({
          passed: is_right,
          text: is_right ? text : `${text} (it comes to ${value})`,
        }))}
      />
      {steps.length > 0 && (
        <div className="flex flex-wrap items-center gap-1.5 text-sm">
          <span className="text-soft mr-1">Explain a step again:</span>
          {steps.map((step) => (
            <button
              key={step}
              className="button"
              aria-label={`Explain step ${step}`}
              disabled={!onFollow}
              onClick={() => onFollow?.(`Explain step ${step}`)}
            >
              {step}
            </button>
          ))}
        </div>
      )}
      {correction && <DiffView id={changeId} diff={correction} title="What was corrected" />}
      {retelling && <DiffView diff={retelling} title="How it differs from the explanation" />}
    </AgentCard>
  );
}

function Findings({ title, findings }: { title?: string; findings: { passed: boolean; text: string }[] }) {
  if (!findings.length) return null;
  return (
    <div className="space-y-1 text-sm">
      {title && <p className="text-soft text-xs font-medium">{title}</p>}
      {findings.map(({ passed, text }, index) => (
        <p key={index}>
          <span
            role="img"
            aria-label={passed ? "Passed:" : "Failed:"}
            className={`mr-2 ${passed ? "text-good" : "text-bad"}`}
          >
            {passed ? "✓" : "✗"}
          </span>
          <Inline text={text} />
        </p>
      ))}
    </div>
  );
}
