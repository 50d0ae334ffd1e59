"use client";

import { Eraser, FileText, Trash2, TriangleAlert } from "lucide-react";
import { useState } from "react";
import useSWR, { useSWRConfig } from "swr";
import { Failure, Warnings } from "@/components/parts";
import { call } from "@/lib/api";
import { useAction, useRefresh, useSetup } from "@/lib/hooks";
import type { DocumentInfo } from "@/lib/types";
import { counted, when } from "@/lib/words";

const WORTH_A_FILTER = 10;
const MOST_SHOWN = 500;

export function DocumentList() {
  const { data: documents, error } = useSWR<DocumentInfo[], Error>("documents");
  const [words, setWords] = useState("");
  const [warnings, setWarnings] = useState<string[]>([]);
  const { mutate } = useSWRConfig();
  const removing = useAction();
  const refresh = useRefresh();
  const unread = useSetup().data?.unread ?? [];
  if (!documents) return <Failure error={error} />;
  if (!documents.length && !unread.length)
    return (
      <>
        <Warnings warnings={warnings} />
        <p className="text-soft text-center">No documents yet. Drop some above, then ask.</p>
      </>
    );
  const matching = documents.filter(({ source }) => source.toLowerCase().includes(words.trim().toLowerCase()));

  function remove(source: string, question: string, purge = false) {
    if (!confirm(question)) return;
    removing.run(async () => {
      const path = `documents/${encodeURIComponent(source)}?purge=${purge}`;
      setWarnings((await call<{ warnings: string[] }>(path, "DELETE")).warnings);
      // The browser's own copies of answers and quotes go too.
      if (purge) await mutate((key) => key !== "documents" && key !== "workspace", undefined);
      await refresh("documents", "workspace");
    });
  }

  const removeButton = (source: string, question: string) => (
    <button
      className="button plain"
      aria-label={`Remove ${source}`}
      disabled={removing.isBusy}
      onClick={() => remove(source, question)}
    >
      <Trash2 size={16} />
    </button>
  );

  return (
    <section aria-label="Stored documents" className="glass space-y-2 p-5">
      <header className="flex flex-wrap items-center justify-between gap-2">
        <h2 className="font-semibold">{counted(documents.filter(({ version }) => version).length, "document")}</h2>
        {(words || documents.length > WORTH_A_FILTER) && (
          <input
            type="search"
            aria-label="Find by name"
            placeholder="Find by name"
            value={words}
            onChange={(event) => setWords(event.target.value)}
            className="field"
          />
        )}
      </header>
      <Failure error={removing.error} />
      <Warnings warnings={warnings} />
      <ul className="divide-line divide-y">
        {matching.slice(0, MOST_SHOWN).map(({ source, version, passages, ingested_at, warnings }) => (
          <li key={source} className="flex items-center gap-3 py-2.5">
            <FileText size={18} className="text-accent shrink-0" />
            <div className="min-w-0 flex-1">
              <p className="text-sm font-medium">{source}</p>
              <p className="text-soft text-xs">
                {counted(passages, version ? "passage" : "approved answer")} · {when(ingested_at)}
              </p>
              <p className="text-warn text-xs">{warnings.join("; ")}</p>
            </div>
            <button
              className="button plain"
              aria-label={`Purge ${source}`}
              title="Purge: remove it, and wipe all that was made from its text"
              disabled={removing.isBusy}
              onClick={() =>
                remove(
                  source,
                  `Purge ${source}? Its text is also wiped from earlier answers, and the approved answers and reviews that rest on it are deleted. This cannot be undone.`,
                  true,
                )
              }
            >
              <Eraser size={16} />
            </button>
            {removeButton(
              source,
              `Remove ${source}? Earlier answers keep their quotes. To wipe those too, cancel and use Purge, the eraser beside the bin.`,
            )}
          </li>
        ))}
        {unread.map(([source, reason]) => (
          <li key={`unread ${source}`} className="flex items-center gap-3 py-2.5">
            <TriangleAlert size={18} className="text-warn shrink-0" />
            <div className="min-w-0 flex-1">
              <p className="text-sm font-medium">{source}</p>
              <p className="text-warn text-xs">Not read: {reason}.</p>
            </div>
            {removeButton(source, `Take ${source} off this list? No document is removed.`)}
          </li>
        ))}
      </ul>
      {words && !matching.length && <p className="text-soft text-sm">No name matches. Try a part of it.</p>}
      {matching.length > MOST_SHOWN && (
        <p className="text-soft text-sm">The first {MOST_SHOWN} are shown. Find the others by name.</p>
      )}
    </section>
  );
}
