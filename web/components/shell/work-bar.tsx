"use client";

import { LoaderCircle, X } from "lucide-react";
import Link from "next/link";
import { useEffect, useEffectEvent } from "react";
import { Failure, Message } from "@/components/messages";
import { Notice } from "@/components/parts";
import { call } from "@/lib/api";
import { refresh, useAction } from "@/lib/hooks";
import { addressOf, resumeRuns, useRuns } from "@/lib/runs";
import type { Setup, Work } from "@/lib/types";
import { counted } from "@/lib/words";

const FAILED: Partial<Record<Work["kind"], string>> = {
  models: "The models could not be downloaded.",
  calibration: "Not calibrated.",
  folder: "The folder could not be read.",
};

function labelOf({ kind, name, done, total }: Work) {
  const of = (what: string) => (total ? `: ${Math.floor(done).toLocaleString("en")} of ${what}` : "…");
  const size = `${Math.round(total).toLocaleString("en")} MB`;
  return {
    models: `Downloading the models${of(size)}`,
    pull: `Ollama is downloading ${name}${of(size)}`,
    upload: `Reading documents${of(counted(total, "file"))}`,
    folder: `Reading the folder${of(counted(total, "file"))}`,
    questionnaire: `Filling ${name}${of(counted(total, "row"))}`,
    calibration: `Calibrating${of(counted(total, "question"))}`,
  }[kind];
}

/** The uploads of one drop are one line. */
function summed(work: Work[]) {
  const uploads = work.filter(({ kind }) => kind === "upload");
  const sum = (field: "done" | "total") => uploads.reduce((all, each) => all + each[field], 0);
  const all = uploads.slice(0, 1).map((first) => ({ ...first, done: sum("done"), total: sum("total") }));
  const forms = work.filter(({ kind }) => kind === "questionnaire").slice(0, 2);
  return [...work.filter(({ kind }) => kind !== "upload" && kind !== "questionnaire"), ...all, ...forms];
}

/** What is under way, above every view. `here` is the page's address, whose own work it leaves out. */
export function WorkBar({ setup, here }: { setup: Setup; here: string }) {
  const action = useAction();
  const act = (method: string, kind: string) =>
    action.run(() => call(`work/${kind}`, method).then(() => refresh("workspace")));
  const runs = useRuns().filter(({ job, thread, failure }) => !failure && addressOf(job, thread) !== here);
  useEffect(resumeRuns, []);

  const state = `${setup.documents} ${setup.unread.length} ${setup.work.map(({ kind, id }) => kind + id)}`;
  useEffect(() => void refresh("documents", "uploads", "calibration", "ollama"), [state]);

  const lacksModels = setup.documents > 0 && setup.models_to_fetch > 0;
  const fetchModels = useEffectEvent(() => setup.work.some(({ kind }) => kind === "models") || act("POST", "models"));
  useEffect(() => void (lacksModels && fetchModels()), [lacksModels]);

  const work = summed(setup.work).filter(({ id }) => `/questionnaires/?id=${id}` !== here);
  const waits = setup.workers === 0 && setup.work.some(({ id }) => id);
  if (!work.length && !runs.length && !waits && !action.error) return null;
  return (
    <section
      aria-label="Work in progress"
      className="glass bg-paper sticky top-17 z-10 space-y-2 px-4 py-2.5 text-sm md:top-3"
    >
      {runs.map(({ key, job, thread, body }) => (
        <Link key={key} href={addressOf(job, thread)} className="flex items-center gap-2 rounded">
          <LoaderCircle size={14} className="shrink-0 motion-safe:animate-spin" />
          <span className="truncate">Working on: {body.question}</span>
        </Link>
      ))}
      {work.map((each) => (
        <div key={each.kind + each.id} className="flex items-center gap-2">
          <div className="min-w-0 flex-1 space-y-1">
            {each.error ? (
              <Notice tone="bad">
                {FAILED[each.kind]} <Message text={each.error} />
              </Notice>
            ) : (
              <>
                <p className="truncate">{labelOf(each)}</p>
                <progress aria-label={labelOf(each)} value={each.done} max={each.total || 1} className="h-1.5" />
              </>
            )}
          </div>
          {each.error && (each.kind === "models" || each.kind === "folder") && (
            <button className="button" onClick={() => act("POST", each.kind)}>
              Try again
            </button>
          )}
          {!each.id && each.kind !== "models" && (
            <button
              className="button plain"
              aria-label={each.error ? "Dismiss" : "Stop"}
              onClick={() => act("DELETE", each.kind)}
            >
              <X size={16} />
            </button>
          )}
        </div>
      ))}
      {waits && (
        <Notice tone="warn">No worker is running, so this waits. Whoever runs this server can start one.</Notice>
      )}
      <Failure error={action.error} />
    </section>
  );
}
