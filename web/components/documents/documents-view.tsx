"use client";

import { RefreshCw } from "lucide-react";
import { Failure } from "@/components/messages";
import { call } from "@/lib/api";
import { refresh, useAction, useSetup } from "@/lib/hooks";
import { isAtLeast } from "@/lib/views";
import { ActivityList } from "./activity";
import { CollectionTools } from "./collections";
import { DocumentList } from "./document-list";
import { UnansweredQuestions } from "./unanswered";
import { Uploader } from "./uploader";

export function DocumentsView() {
  const setup = useSetup().data!;
  const edits = isAtLeast("editor", setup);
  const reading = useAction();
  return (
    <>
      <header className="flex flex-wrap items-center gap-2 px-1">
        <h1 className="mr-auto text-2xl font-semibold tracking-tight">Documents</h1>
        {setup.has_folder && edits && (
          <button
            className="button"
            onClick={() => reading.run(() => call("work/folder", "POST").then(() => refresh("workspace", "documents")))}
          >
            <RefreshCw size={15} /> Read the folder again
          </button>
        )}
        {setup.offers_all && setup.is_administrator && <CollectionTools setup={setup} />}
      </header>
      <Failure error={reading.error} />
      {edits && (
        <Uploader hint="PDF, Word, PowerPoint, Excel, OpenDocument, RTF, CSV, text, Markdown, JSON, YAML, HTML, mail, EPUB or scans. A file replaces an earlier upload of the same name." />
      )}
      {edits && setup.documents > 0 && <UnansweredQuestions />}
      {edits && setup.is_shared && <ActivityList />}
      <DocumentList />
    </>
  );
}
