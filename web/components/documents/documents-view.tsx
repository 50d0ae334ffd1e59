"use client";

import { useState } from "react";
import useSWR from "swr";
import { DropArea, type DroppedFile } from "@/components/drop-area";
import { Failure } from "@/components/parts";
import { call } from "@/lib/api";
import { isUnfinished, POLL_MS, useAction, useRefresh } from "@/lib/hooks";
import type { Skipped, Upload } from "@/lib/types";
import { DocumentList } from "./document-list";
import { UploadReport } from "./upload-report";

const MAX_BYTES = 100e6;
const FILES_AT_A_TIME = 500;
const CLUTTER = /(^|\/)(\.|~\$)|\/(node_modules|site-packages|__pycache__)\//;

const nameOf = (file: DroppedFile) => (file.path ?? file.name).replace(/^\.?\//, "");

function inBatches(files: DroppedFile[]) {
  const batches: DroppedFile[][] = [];
  let bytes = Infinity;
  for (const file of files) {
    if ((bytes += file.size) > MAX_BYTES || batches.at(-1)?.length === FILES_AT_A_TIME) {
      batches.push([]);
      bytes = file.size;
    }
    batches.at(-1)!.push(file);
  }
  return batches;
}

export function DocumentsView() {
  const refresh = useRefresh();
  const sending = useAction();
  const [dropped, setDropped] = useState<{ ids: string[]; unsent: Skipped[] }>();
  const { data: uploads = [] } = useSWR<Upload[]>("uploads", {
    refreshInterval: (latest) => (latest?.some(isUnfinished) ? POLL_MS : 0),
    onSuccess: () => refresh("documents", "workspace"),
  });

  async function send(files: DroppedFile[]) {
    // A dropped folder brings its hidden files and its installed packages along.
    const wanted = files.filter((file) => !CLUTTER.test(nameOf(file)) || files.length === 1);
    const tooLarge = wanted.filter((file) => file.size > MAX_BYTES);
    const unsent = tooLarge.map((file): Skipped => [nameOf(file), "larger than the limit of 100 MB. Split it"]);
    const ids: string[] = [];
    setDropped({ ids, unsent });
    for (const batch of inBatches(wanted.filter((file) => !tooLarge.includes(file)))) {
      const form = new FormData();
      for (const file of batch) form.append("files", file, nameOf(file));
      ids.push((await call<Upload>("documents", "POST", form)).id);
      setDropped({ ids: [...ids], unsent });
      await refresh("uploads");
    }
  }

  return (
    <>
      <h1 className="px-1 text-2xl font-semibold tracking-tight">Documents</h1>
      <DropArea
        title="Drop files or a folder here, or choose files"
        hint="PDF, Word, PowerPoint, Excel, OpenDocument, RTF, CSV, text, Markdown, JSON, YAML, HTML, mail, EPUB or scans. A file of the same name replaces the earlier one."
        isBusy={sending.isBusy}
        onFiles={(files) => sending.run(() => send(files))}
      />
      <Failure error={sending.error} />
      <UploadReport
        uploads={uploads.filter(
          (upload, index) => isUnfinished(upload) || (dropped ? dropped.ids.includes(upload.id) : !index),
        )}
        unsent={dropped?.unsent ?? []}
      />
      <DocumentList />
    </>
  );
}
