"use client";

import { Download, ListChecks, Plus } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { useState } from "react";
import useSWR from "swr";
import { Composer } from "@/components/composer";
import { Failure } from "@/components/messages";
import { Intro, Notice } from "@/components/parts";
import { UnderWay } from "@/components/steps";
import { call, download } from "@/lib/api";
import { useAction, useSetup } from "@/lib/hooks";
import { useRun, useTurns } from "@/lib/runs";
import { useKept } from "@/lib/tab";
import type { Lesson, QuizQuestion } from "@/lib/types";
import { counted } from "@/lib/words";
import { CardsSoFar, LessonCards } from "./lesson-cards";
import { Quiz } from "./quiz";

const TURNS_SENT = 100;

export function TutorView() {
  const address = useSearchParams();
  const thread = address.get("id");
  const [level, setLevel] = useState("");
  const { data: turns = [], error, isLoading } = useTurns<Lesson>("explain", thread);
  const running = useRun("explain", thread);
  const [last, sought] = [turns.at(-1), address.get("at") ?? turns.at(-1)?.id];
  // A student who has been reading the cards as they came keeps their place.
  const [watched, setWatched] = useState<string>();
  const hasCards = Object.keys(running.run?.cards ?? {}).some((name) => name !== "intent");
  if (running.run && hasCards && watched !== running.run.body.question) setWatched(running.run.body.question);

  function explain(question: string, upTo = turns.length) {
    const history = turns
      .slice(0, upTo)
      .slice(-TURNS_SENT)
      .map(({ id }) => id);
    const body = { question, level: level || null, history, cards: true };
    running.start(body);
  }

  return (
    <>
      {thread || running.run ? <h1 className="sr-only">Tutor</h1> : <Welcome />}
      {turns.map((lesson, at) => (
        <LessonCards
          key={lesson.id}
          lesson={lesson}
          isSought={lesson.id === sought}
          wasWatched={lesson.question === watched}
          wasRetried={turns.some(({ follows, question }) => follows === lesson.id && question === "Try again")}
          onFollow={running.isBusy ? undefined : (question) => explain(question, at + 1)}
        />
      ))}
      {last && !running.run && <NextSteps key={last.id} turns={turns} onFollow={explain} />}
      <UnderWay {...running}>
        {running.run?.cards && <CardsSoFar cards={running.run.cards} isFollowUp={Boolean(thread)} />}
      </UnderWay>
      <Failure error={error} />
      <Composer
        job="explain"
        label={last ? "What is still unclear?" : "What would you like explained?"}
        isBusy={running.isBusy || (isLoading && !last)}
        onSend={explain}
      >
        <select
          aria-label="Level"
          value={level}
          onChange={(event) => setLevel(event.target.value)}
          className="button plain"
        >
          <option value="">Find my level</option>
          <option value="beginner">Beginner</option>
          <option value="intermediate">Intermediate</option>
          <option value="advanced">Advanced</option>
        </select>
        {thread && (
          <Link href="/tutor/" className="button plain ml-auto">
            <Plus size={15} /> New lesson
          </Link>
        )}
      </Composer>
    </>
  );
}

function NextSteps({ turns, onFollow }: { turns: Lesson[]; onFollow: (question: string) => void }) {
  const path = `lessons/${turns.at(-1)!.id}`;
  const [isQuizzed, setQuizzed] = useKept<boolean>(path);
  const quiz = useSWR<QuizQuestion[], Error>(
    isQuizzed ? `${path}/quiz` : null,
    (key: string) => call<QuizQuestion[]>(key, "POST"),
    {
      revalidateOnFocus: false,
      shouldRetryOnError: false,
    },
  );
  const saving = useAction();
  const hasAModel = useSetup().data?.model;
  if (!turns.some(({ explanation }) => explanation.text)) return null;
  return (
    <>
      <div className="flex flex-wrap gap-2">
        {[...(hasAModel ? ["Simpler"] : []), "Deeper", "Another example"].map((move) => (
          <button key={move} className="button" onClick={() => onFollow(move)}>
            {move}
          </button>
        ))}
        <button
          className="button primary"
          disabled={quiz.isValidating}
          onClick={() => (isQuizzed ? quiz.mutate() : setQuizzed(true))}
        >
          <ListChecks size={15} /> {quiz.isValidating && !quiz.data ? "Writing questions…" : "Check yourself"}
        </button>
        <button className="button" onClick={() => saving.run(() => download(`${path}/markdown`))}>
          <Download size={15} /> Save as Markdown
        </button>
      </div>
      <Failure error={quiz.error ?? saving.error} />
      {quiz.data && <Quiz questions={quiz.data} onClose={() => setQuizzed(false)} />}
    </>
  );
}

function Welcome() {
  const setup = useSetup().data;
  const [asked, setAsked] = useKept<QuizQuestion[]>("due questions");
  const { data: due = [], mutate } = useSWR<QuizQuestion[]>("quiz");
  if (asked) return <Quiz questions={asked} onClose={() => (setAsked(undefined), mutate())} />;
  return (
    <Intro title="What is unclear?">
      <p className="text-soft">
        Five agents read your question, explain it, retell it with an analogy, work an example, and validate the lot.
        Then ask on, and check yourself.
      </p>
      {due.length > 0 && (
        <button className="button primary" onClick={() => setAsked(due)}>
          Try again: {counted(due.length, "question")} that you missed
        </button>
      )}
      {!setup?.model && (
        <>
          <Notice>
            With no chat model, you get cited study notes from your documents
            {setup?.documents ? "" : ", once you add some"}. Whole lessons need one.
          </Notice>
          {setup?.is_administrator && (
            <Link href="/settings/" className="button">
              Choose a chat model
            </Link>
          )}
        </>
      )}
    </Intro>
  );
}
