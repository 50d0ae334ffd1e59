"use client";

import { FileText, Trash2, TriangleAlert } from "lucide-react";
import { useState } from "react";
import useSWR from "swr";
import { Failure } from "@/components/parts";
import { call } from "@/lib/api";
import { useAction, useRefresh, useSetup } from "@/lib/hooks";
import type { DocumentInfo } from "@/lib/types";
import { counted, when } from "@/lib/words";

const WORTH_A_FILTER = 10;
const MOST_SHOWN = 500;

export function DocumentList() {
  const { data: documents, error } = useSWR<DocumentInfo[], Error>("documents");
  const [words, setWords] = useState("");
  const removing = useAction();
  const refresh = useRefresh();
  const unread = useSetup().data?.unread ?? [];
  if (!documents) return <Failure error={error} />;
  if (!documents.length && !unread.length)
    return <p className="text-soft text-center">No documents yet. Drop some above, then ask.</p>;
  const matching = documents.filter(({ source }) => source.toLowerCase().includes(words.trim().toLowerCase()));

  function remove(source: string, question: string) {
    if (!confirm(question)) return;
    removing.run(async () => {
      await call(`documents/${encodeURIComponent(source)}`, "DELETE");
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
        <h2 className="font-semibold">{counted(documents.length, "document")}</h2>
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
            {removeButton(source, `Remove ${source}? Earlier answers keep their quotes.`)}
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
