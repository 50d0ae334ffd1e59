"use client";

import { Eraser, FileText, Trash2, TriangleAlert } from "lucide-react";
import { useState } from "react";
import useSWR, { mutate } from "swr";
import { Failure, Message, Warnings } from "@/components/messages";
import { PasswordForm } from "@/components/password-form";
import { useOpenSource } from "@/components/source/source-panel";
import { call, passwords } from "@/lib/api";
import { refresh, useAction, useSetup } from "@/lib/hooks";
import { adviceIn } from "@/lib/remedies";
import type { Citation, DocumentInfo } from "@/lib/types";
import { isAtLeast } from "@/lib/views";
import { counted, when } from "@/lib/words";

const AT_A_TIME = 100;
const START = { chunk: 0, relevance: 0, place: {} as Citation["place"], quote: "", start: 0, end: 0, url: null };

const folded = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const matcher = (words: string) => (name: string) =>
  folded(words)
    .split(/\s+/)
    .every((word) => folded(name).includes(word));

/** `matching` are those whose names hold each of the words. */
export function useDocuments(words: string) {
  const { data: documents, error } = useSWR<DocumentInfo[], Error>("documents");
  return { documents, error, matching: documents?.filter(({ source }) => matcher(words)(source)) ?? [] };
}

async function unlock(source: string, password: string) {
  const report = await call<Record<string, string[]>>("documents/unlock", "POST", { source, password });
  for (const name of [...report.added, ...report.updated]) passwords.set(name, password);
  await refresh("documents", "workspace");
}

export function DocumentList() {
  const [words, setWords] = useState("");
  const [limit, setLimit] = useState(AT_A_TIME);
  const { documents, matching, error } = useDocuments(words);
  const [warnings, setWarnings] = useState<string[]>([]);
  const removing = useAction();
  const open = useOpenSource();
  const setup = useSetup().data;
  const [allUnread, edits] = [setup?.unread ?? [], isAtLeast("editor", setup)];
  const unread = allUnread.filter(([source]) => matcher(words)(source));
  if (!documents) return <Failure error={error} />;

  function remove(source: string, question: string, purge = false) {
    if (!confirm(question)) return;
    removing.run(async () => {
      const path = `documents/${encodeURIComponent(source)}?purge=${purge}`;
      setWarnings((await call<{ warnings: string[] }>(path, "DELETE")).warnings);
      // The browser's own copies of answers and quotes go too.
      if (purge) await mutate((key) => key !== "documents" && key !== "workspace", undefined);
      await refresh("documents", "workspace", "activity");
    });
  }

  const removeButton = (source: string, question: string) => (
    <button
      className="button plain"
      hidden={!edits}
      aria-label={`Remove ${source}`}
      disabled={removing.isBusy}
      onClick={() => remove(source, question)}
    >
      <Trash2 size={16} />
    </button>
  );

  return (
    <>
      <Failure error={removing.error} />
      <Warnings warnings={warnings} />
      {unread.length > 0 && (
        <section aria-label="Not read" className="glass p-5">
          <h2 className="font-semibold">Not read</h2>
          <ul className="divide-line max-h-96 divide-y overflow-y-auto px-1">
            {unread.map(([source, reason]) => (
              <li key={source} className="flex items-start gap-3 py-2.5">
                <TriangleAlert size={18} className="text-warn mt-1 shrink-0" />
                <div className="min-w-0 flex-1">
                  <p className="text-sm font-medium">{source}</p>
                  <p className="text-warn text-xs first-letter:uppercase">
                    <Message text={`${reason}.`} />
                  </p>
                  {edits && adviceIn(reason).control === "password" && (
                    <PasswordForm source={source} onPassword={(typed) => unlock(source, typed)} />
                  )}
                </div>
                {removeButton(source, `Take ${source} off this list? No document is removed.`)}
              </li>
            ))}
          </ul>
        </section>
      )}
      {documents.length + allUnread.length === 0 ? (
        <p className="text-soft text-center">No documents yet.{edits && " Drop some above, then ask."}</p>
      ) : (
        <section aria-label="Stored documents" className="glass space-y-2 p-5">
          <header className="flex flex-wrap items-center justify-between gap-2">
            <h2 className="font-semibold">{counted(documents.filter(({ version }) => version).length, "document")}</h2>
            <input
              type="search"
              aria-label="Find by name"
              placeholder="Find by name"
              value={words}
              onChange={(event) => setWords(event.target.value)}
              className="field min-w-0 md:text-sm"
            />
          </header>
          <ul className="divide-line divide-y">
            {matching.slice(0, limit).map(({ source, version, passages, ingested_at, warnings }) => (
              <li key={source} className="flex items-center gap-1 py-2.5">
                <FileText size={18} className="text-accent mr-2 shrink-0" />
                <div className="min-w-0 flex-1">
                  <button
                    className="max-w-full rounded text-left text-sm font-medium enabled:hover:underline"
                    disabled={!version}
                    onClick={() => open({ ...START, source, version })}
                  >
                    {source}
                  </button>
                  <p className="text-soft text-xs">
                    {counted(passages, version ? "passage" : "approved answer")} · {when(ingested_at)}
                  </p>
                  {warnings.map((warning) => (
                    <p key={warning} className="text-warn text-xs first-letter:uppercase">
                      <Message text={warning} />
                    </p>
                  ))}
                </div>
                <button
                  className="button plain"
                  hidden={!edits}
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
          </ul>
          {words && !matching.length && <p className="text-soft text-sm">No name matches. Try a part of it.</p>}
          {matching.length > limit && (
            <button className="button w-full" onClick={() => setLimit(limit + 5 * AT_A_TIME)}>
              Show more of the {matching.length.toLocaleString("en")}
            </button>
          )}
        </section>
      )}
    </>
  );
}
