"use client";

import Link from "next/link";
import { useSearchParams } from "next/navigation";
import useSWR, { useSWRConfig } from "swr";
import { Composer } from "@/components/composer";
import { ErrorRate, useErrorRate } from "@/components/error-rate";
import { Failure, Intro } from "@/components/parts";
import { Loader } from "@/components/steps";
import { ApiError, call } from "@/lib/api";
import { useRun, useSetup } from "@/lib/hooks";
import type { Answer, HistoryLine } from "@/lib/types";
import { AnswerCard } from "./answer-card";

const TURNS_SENT = 10;

async function turnsOf([, thread]: [string, string]) {
  const lines = await call<HistoryLine[]>(`history?kind=ask&thread=${encodeURIComponent(thread)}`);
  if (!lines.length) throw new ApiError("The history has no such conversation. Ask a new question below.", 404);
  return Promise.all(lines.reverse().map((line) => call<Answer>(`history/${line.id}`)));
}

export function AskView() {
  const thread = useSearchParams().get("id");
  return <Conversation key={thread} thread={thread} />;
}

function Conversation({ thread }: { thread: string | null }) {
  const { mutate } = useSWRConfig();
  const { data: turns = [], error, isLoading } = useSWR(thread ? ["turns", thread] : null, turnsOf);
  const [rate] = useErrorRate();
  const run = useRun<Answer>("ask", (answer) => {
    const id = turns[0]?.id ?? answer.id;
    mutate(["turns", id], [...turns, answer], { revalidate: false });
    if (id !== thread) history.pushState(null, "", `/?id=${id}`);
  });

  return (
    <>
      {!thread && !run.pending && <Welcome />}
      {turns.map((answer, index) => (
        <AnswerCard key={answer.id} answer={answer} isLatest={index === turns.length - 1} />
      ))}
      {run.pending && <Loader {...run.pending} />}
      <Failure error={run.error ?? error} />
      <Composer
        label={turns.length ? "Ask a follow-up" : "Ask your documents"}
        isBusy={Boolean(run.pending) || (isLoading && !turns.length)}
        onSend={(question) =>
          run.start(question, { history: turns.slice(-TURNS_SENT).map((turn) => turn.id), max_error: rate })
        }
        onStop={run.stop}
      >
        <ErrorRate />
        {turns.length > 0 && (
          <Link href="/" className="button">
            New question
          </Link>
        )}
      </Composer>
    </>
  );
}

function Welcome() {
  const setup = useSetup().data;
  return setup?.documents || setup?.approved || setup?.web ? (
    <Intro title="What do you need to know?">
      <p className="text-soft">
        Every answer comes with its exact quote and place. If your documents do not say, citewell says so.
      </p>
    </Intro>
  ) : (
    <Intro title="Start with your documents">
      <p className="text-soft">citewell answers only from what you give it, and there is nothing here yet.</p>
      <Link href="/documents/" className="button primary">
        Add documents
      </Link>
    </Intro>
  );
}
