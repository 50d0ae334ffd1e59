"use client";

import { useSearchParams } from "next/navigation";
import { useState } from "react";
import useSWR, { useSWRConfig } from "swr";
import { Composer } from "@/components/composer";
import { Failure, Intro, Notice } from "@/components/parts";
import { Loader } from "@/components/steps";
import { useRun, useSetup } from "@/lib/hooks";
import type { Lesson } from "@/lib/types";
import { LessonCards } from "./lesson-cards";

export function TutorView() {
  const id = useSearchParams().get("id");
  const [level, setLevel] = useState("");
  return <Session key={id} id={id} level={level} onLevel={setLevel} />;
}

function Session({ id, level, onLevel }: { id: string | null; level: string; onLevel: (level: string) => void }) {
  const { mutate } = useSWRConfig();
  const { data: lesson, error } = useSWR<Lesson, Error>(id && `history/${encodeURIComponent(id)}`);
  const run = useRun<Lesson>("explain", (result) => {
    mutate(`history/${result.id}`, result, { revalidate: false });
    history.pushState(null, "", `/tutor/?id=${result.id}`);
    scrollTo(0, 0);
  });

  return (
    <>
      {run.pending ? (
        <Loader {...run.pending} />
      ) : lesson?.intent ? (
        <LessonCards lesson={lesson} />
      ) : (
        (!id || lesson) && <Welcome />
      )}
      <Failure error={run.error ?? error} />
      <Composer
        label="What would you like explained?"
        isBusy={Boolean(run.pending)}
        onSend={(question) => run.start(question, { level: level || null })}
        onStop={run.stop}
      >
        <select
          aria-label="Level"
          value={level}
          onChange={(event) => onLevel(event.target.value)}
          className="field text-sm"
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
        <Notice>
          No chat model is named, so you get cited study notes from your documents
          {setup?.documents ? "" : ", once you add some"}. For whole lessons, start the server with{" "}
          <code>citewell serve --model ollama</code>, or with another provider.
        </Notice>
      )}
    </Intro>
  );
}
