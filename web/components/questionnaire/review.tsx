"use client";

import { X } from "lucide-react";
import { useEffect, useState, useSyncExternalStore } from "react";
import useSWR from "swr";
import { Failure, Message } from "@/components/messages";
import { Notice } from "@/components/parts";
import { isUnfinished, POLL_MS, useSetup } from "@/lib/hooks";
import type { Questionnaire } from "@/lib/types";
import { counted } from "@/lib/words";
import { Desk, type DeskState } from "./desk";
import { Panes } from "./panes";
import { ReviewHeader } from "./review-header";

const ROWS_NAMED = 5;
const COLLEAGUES_MS = 10_000;

export function Review({ path }: { path: string }) {
  const { user, is_shared, collection } = useSetup().data!;
  const [desk] = useState(() => new Desk(path, user));
  const state = useSyncExternalStore(desk.subscribe, desk.snapshot, desk.snapshot);
  const { data: form, error } = useSWR<Questionnaire, Error>(path, {
    refreshInterval: (latest) => (isUnfinished(latest) ? POLL_MS : 0),
  });
  useEffect(() => void desk.reload(), [desk, form?.done, form?.status]);
  useEffect(() => {
    if (!is_shared) return;
    // So that the address opens for a colleague, whichever collection they are in.
    const address = new URL(location.href);
    address.searchParams.set("collection", collection);
    history.replaceState(history.state, "", address);
    const timer = setInterval(() => document.hidden || desk.reload(), COLLEAGUES_MS);
    return () => clearInterval(timer);
  }, [desk, is_shared, collection]);
  useEffect(() => {
    addEventListener("focus", desk.reload);
    addEventListener("blur", desk.save);
    return () => {
      removeEventListener("focus", desk.reload);
      removeEventListener("blur", desk.save);
      desk.save();
    };
  }, [desk]);

  return (
    <div data-wide className="flex flex-col gap-3 lg:h-[calc(100dvh-1.5rem)]">
      {form && <ReviewHeader desk={desk} form={form} rows={state.rows} />}
      <Failure error={error ?? state.error} />
      {state.report && <Report report={state.report} onClose={desk.dismiss} />}
      {state.rows.length > 0 && <Panes desk={desk} rows={state.rows} canUndo={state.canUndo} />}
    </div>
  );
}

function Report({ report, onClose }: { report: NonNullable<DeskState["report"]>; onClose: () => void }) {
  const reasons = [...new Set(report.skipped.map(([, reason]) => reason))].map((reason) => {
    const labels = report.skipped.filter((each) => each[1] === reason).map(([label]) => label);
    const more = labels.length > ROWS_NAMED ? ` and ${labels.length - ROWS_NAMED} more` : "";
    return `${report.isRefusal ? "Not approved" : "Not approved for reuse"}, ${labels.slice(0, ROWS_NAMED).join(", ")}${more}: ${reason}.`;
  });
  const lines = [report.approved && `${counted(report.approved, "answer")} approved.`, ...reasons, ...report.warnings];
  return (
    <div role="status" className="flex max-h-32 shrink-0 items-start gap-1 overflow-y-auto *:first:flex-1">
      <Notice tone={reasons.length ? "warn" : "good"}>
        <Message text={lines.filter(Boolean).join("\n")} />
      </Notice>
      <button className="button plain" aria-label="Close the notice" onClick={onClose}>
        <X size={16} />
      </button>
    </div>
  );
}
