"use client";

import { useState, type FormEvent } from "react";
import useSWRImmutable from "swr/immutable";
import { ErrorRate, useErrorRate } from "@/components/error-rate";
import { Failure, Warnings } from "@/components/messages";
import { Notice } from "@/components/parts";
import { call } from "@/lib/api";
import { refresh, useAction, useSetup } from "@/lib/hooks";
import type { FilePreview, Job } from "@/lib/types";
import { counted } from "@/lib/words";
import { formWith, Preview, type Layout } from "./preview";

/** Shows how a file is read, and starts the work only when told to. */
export function BeforeFilling({ file, onCancel }: { file: File; onCancel: () => void }) {
  const setup = useSetup().data;
  const [rate] = useErrorRate();
  const [layout, setLayout] = useState<Layout>({ bySheet: {} });
  const [isChecklist, setIsChecklist] = useState(false);
  const sending = useAction();
  const reading = useSWRImmutable<FilePreview, Error>(
    [file, layout],
    () => call<FilePreview>("questionnaires/preview", "POST", formWith(file, layout)),
    { keepPreviousData: true },
  );
  const preview = reading.data;

  function fill(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = formWith(file, layout);
    for (const [name, value] of new FormData(event.currentTarget)) form.append(name, String(value).trim());
    if (form.has("style")) localStorage.setItem("style", String(form.get("style")));
    if (rate) form.append("max_error", String(rate));
    sending.run(async () => {
      const { id } = await call<Job>("questionnaires", "POST", form);
      refresh("workspace");
      history.pushState(null, "", `/questionnaires/?id=${id}`);
    });
  }

  const isReady = preview && !preview.problem && !reading.isLoading && !reading.error;
  const answered = preview?.answered ? ` ${counted(preview.answered, "answer")} in the file will stay.` : "";
  return (
    <div data-wide className="space-y-4 md:pt-4">
      <header className="px-1">
        <h1 className="text-2xl font-semibold tracking-tight">{file.name}</h1>
        <p role="status" className="text-soft text-sm">
          {reading.isLoading && "Reading…"}
          {isReady && `${counted(preview.questions, "question")} found.${answered} Is this how it should be read?`}
        </p>
      </header>
      <Failure error={reading.error ?? sending.error} />
      {preview?.problem && <Notice tone="warn">{preview.problem} Choose below.</Notice>}
      <Warnings warnings={preview?.warnings ?? []} />
      <form onSubmit={fill} className="flex flex-wrap items-center gap-x-4 gap-y-3 px-1 text-sm">
        <button className="button primary" disabled={!isReady || sending.isBusy}>
          Fill it
        </button>
        <button type="button" className="button" onClick={onCancel}>
          Choose another file
        </button>
        <ErrorRate />
        <label className="flex items-center gap-2">
          <input type="checkbox" name="each_document" onChange={(event) => setIsChecklist(event.target.checked)} />
          Ask each document separately, as a checklist
        </label>
        {isChecklist && (
          <label className="flex items-center gap-2">
            Only in <input name="sources" placeholder="a folder, or *.pdf" className="field" />
          </label>
        )}
        {setup?.model && !isChecklist && (
          <>
            <label className="flex items-center gap-2">
              <input type="checkbox" name="closed_book" /> Answer from the model&apos;s own knowledge, with no quotes
            </label>
            <label className="flex w-full items-center gap-2">
              Style
              <input
                name="style"
                defaultValue={localStorage.getItem("style") ?? ""}
                placeholder="As in: formal, British spelling, call us Acme"
                className="field min-w-0 flex-1"
              />
            </label>
          </>
        )}
      </form>
      {preview && <Preview preview={preview} layout={layout} onLayout={setLayout} />}
    </div>
  );
}
