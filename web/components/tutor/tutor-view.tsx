"use client";

import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { useEffect, useState } from "react";
import { Composer } from "@/components/composer";
import { Failure } from "@/components/messages";
import { Intro, Notice } from "@/components/parts";
import { UnderWay } from "@/components/steps";
import { useSetup } from "@/lib/hooks";
import { useRun, useTurns } from "@/lib/runs";
import type { Lesson } from "@/lib/types";
import { LessonCards } from "./lesson-cards";

export function TutorView() {
  const id = useSearchParams().get("id");
  const [level, setLevel] = useState("");
  const { data: [lesson] = [], error } = useTurns<Lesson>("explain", id);
  const running = useRun("explain", null);
  useEffect(() => void scrollTo(0, 0), [id]);

  function explain(question: string) {
    const body = { question, level: level || null };
    if (id) history.pushState(null, "", "/tutor/");
    running.start(body);
  }

  return (
    <>
      {id || running.run ? <h1 className="sr-only">Tutor</h1> : <Welcome />}
      {id ? lesson && <LessonCards lesson={lesson} /> : <UnderWay {...running} />}
      <Failure error={error} />
      <Composer job="explain" label="What would you like explained?" isBusy={running.isBusy} onSend={explain}>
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
      </Composer>
    </>
  );
}

function Welcome() {
  const setup = useSetup().data;
  return (
    <Intro title="What is unclear?">
      <p className="text-soft">
        Five agents read your question, explain it, retell it with an analogy, work an example, and validate the lot.
      </p>
      {!setup?.model && (
        <>
          <Notice>
            With no chat model, you get cited study notes from your documents
            {setup?.documents ? "" : ", once you add some"}. Whole lessons need one.
          </Notice>
          <Link href="/settings/" className="button">
            Choose a chat model
          </Link>
        </>
      )}
    </Intro>
  );
}
