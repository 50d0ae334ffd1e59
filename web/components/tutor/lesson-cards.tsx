import type { ReactNode } from "react";
import { Message, Warnings } from "@/components/messages";
import { Badge, CopyButton, Notice } from "@/components/parts";
import { CitedText, Quotes, SideBySide } from "@/components/quotes";
import { Question, Trail } from "@/components/steps";
import type { Card, Lesson, Teaching } from "@/lib/types";
import { capitalised, costOf, counted } from "@/lib/words";
import { DiffView } from "./diff-view";
import { Markdown } from "./markdown";

export function LessonCards({ lesson }: { lesson: Lesson }) {
  const { intent, explanation, simplification, example, validation } = lesson;
  const findings = validation.reviews.map(({ part, round, accurate, complete, criticism }) => {
    const faults = [!accurate && "not accurate", !complete && "not complete"].filter(Boolean).join(", ");
    const name = capitalised(part) + (round > 1 ? ", corrected" : "");
    return { passed: !faults, text: faults ? `${name}: ${faults}. ${criticism}` : `${name}: accurate and complete.` };
  });

  return (
    <article className="space-y-4">
      <Question text={lesson.question} readAs={lesson.interpreted_as} />
      <Warnings warnings={lesson.warnings} />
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
                <dd>{capitalised(intent[field])}</dd>
              </div>
            ))}
          </dl>
        )}
      </AgentCard>
      <TeachingCard name="Explanation" card={explanation} definition={explanation.definition}>
        {explanation.rejected.map(({ text, reason }, index) => (
          <Notice key={index} tone="warn">
            Left out, since {reason}: <s>{text}</s>
          </Notice>
        ))}
        {explanation.conflict.length > 0 && <SideBySide passages={explanation.conflict} />}
      </TeachingCard>
      <TeachingCard name="Simplification" card={simplification} lead={simplification.analogy} />
      <TeachingCard name="Example" card={example}>
        <Findings
          title="Arithmetic, checked by code"
          findings={example.calculations.map(({ text, value, is_right }) => ({
            passed: is_right,
            text: is_right ? text : `${text} (it comes to ${value})`,
          }))}
        />
      </TeachingCard>
      <AgentCard name="Validation" card={validation} copied={findings.map((each) => each.text).join("\n")}>
        <Findings findings={findings} />
        {validation.status === "ok" && !validation.passed && (
          <Notice tone="warn">The lesson did not pass as a whole. Each card says why.</Notice>
        )}
      </AgentCard>
      {lesson.diffs.map((diff) => (
        <DiffView key={diff.name} diff={diff} />
      ))}
      <Trail summary={`How it got here: ${counted(lesson.steps.length, "step")}`} steps={lesson.steps} />
    </article>
  );
}

function AgentCard(props: { name: string; card: Card; copied: string; badges?: ReactNode; children: ReactNode }) {
  const { name, card } = props;
  return (
    <section aria-label={name} className="glass space-y-3 p-5 pt-3">
      <header className="flex min-h-9 flex-wrap items-center gap-x-2 gap-y-1">
        <h3 className="font-semibold">{name}</h3>
        {card.status === "failed" && <Badge tone="bad">Failed</Badge>}
        {card.status === "not_validated" && <Badge tone="warn">Not validated</Badge>}
        {card.status === "skipped" && <Badge>Skipped</Badge>}
        {props.badges}
        <span className="text-soft ml-auto flex items-center text-xs">
          {card.status !== "skipped" && costOf(card)}
          {props.copied && <CopyButton text={props.copied} what={name.toLowerCase()} />}
        </span>
      </header>
      {card.message && (
        <Notice tone={card.status === "failed" ? "bad" : "plain"}>
          <Message text={card.message} />
        </Notice>
      )}
      {props.children}
    </section>
  );
}

function TeachingCard(props: {
  name: string;
  card: Teaching;
  lead?: string;
  definition?: string | null;
  children?: ReactNode;
}) {
  const { name, card, definition } = props;
  const badges = (
    <>
      {card.status === "ok" && card.calls > 0 && <Badge tone="good">Validated</Badge>}
      {card.basis === "documents" && <Badge>From your documents</Badge>}
      {card.basis === "model" && name === "Explanation" && <Badge tone="warn">The model&apos;s own knowledge</Badge>}
    </>
  );
  const areNotes = !card.calls;
  return (
    <AgentCard name={name} card={card} copied={card.text} badges={badges}>
      {card.criticism && <Notice tone="warn">{card.criticism}</Notice>}
      {props.lead && <p className="text-accent font-medium">{capitalised(props.lead)}</p>}
      {definition && <Quotes title="Definition" quotes={card.claims[0].citations} />}
      {areNotes ? (
        <Quotes
          title={definition ? "Notes" : undefined}
          quotes={card.claims.slice(definition ? 1 : 0).flatMap((claim) => claim.citations)}
        />
      ) : card.claims.length ? (
        <CitedText text={card.claims.map((claim) => claim.text).join(" ")} claims={card.claims} />
      ) : (
        card.text && <Markdown text={card.text} />
      )}
      {props.children}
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
          {text}
        </p>
      ))}
    </div>
  );
}
