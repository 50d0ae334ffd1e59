"use client";

import { Plus } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { Composer } from "@/components/composer";
import { ErrorRate, useErrorRate } from "@/components/error-rate";
import { Failure } from "@/components/messages";
import { UnderWay } from "@/components/steps";
import { useSetup } from "@/lib/hooks";
import { useRun, useTurns } from "@/lib/runs";
import { useKept } from "@/lib/tab";
import type { Answer } from "@/lib/types";
import { isAtLeast } from "@/lib/views";
import { AnswerCard } from "./answer-card";
import { DocumentPicker } from "./document-picker";
import { Marks } from "./marks";
import { Welcome } from "./welcome";

const TURNS_SENT = 10;

export function AskView() {
  const address = useSearchParams();
  const thread = address.get("id");
  const { data: turns = [], error, isLoading } = useTurns<Answer>("ask", thread);
  const setup = useSetup().data;
  const [rate] = useErrorRate();
  const [chosen = [], choose] = useKept<string[]>("documents asked");
  const running = useRun("ask", thread);
  const sought = address.get("at") ?? turns.at(-1)?.id;

  function ask(question: string, documents = chosen) {
    const body = { question, documents, history: turns.slice(-TURNS_SENT).map((turn) => turn.id), max_error: rate };
    running.start(body);
  }

  return (
    <>
      {thread || running.run ? <h1 className="sr-only">Ask</h1> : <Welcome onAsk={ask} />}
      {turns.map((answer) => (
        <AnswerCard key={answer.id} answer={answer} isSought={answer.id === sought} onAsk={ask}>
          {isAtLeast("editor", setup) && <Marks answer={answer} />}
        </AnswerCard>
      ))}
      <UnderWay {...running} />
      <Failure error={error} />
      <Composer
        job="ask"
        label={turns.length ? "Ask a follow-up" : "Ask your documents"}
        isBusy={running.isBusy || (isLoading && !turns.length)}
        onSend={ask}
      >
        <DocumentPicker chosen={chosen} onChoose={choose} />
        <ErrorRate isPlain />
        {thread && (
          <Link href="/" aria-label="New question" className="button plain ml-auto">
            <Plus size={15} /> <span className="max-sm:hidden">New question</span>
          </Link>
        )}
      </Composer>
    </>
  );
}
