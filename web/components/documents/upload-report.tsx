import { Notice, Warnings } from "@/components/parts";
import { isUnfinished } from "@/lib/hooks";
import type { Skipped, Upload } from "@/lib/types";
import { counted, when } from "@/lib/words";

export function UploadReport({ uploads, unsent }: { uploads: Upload[]; unsent: Skipped[] }) {
  if (!uploads.length && !unsent.length) return null;
  const reports = uploads.flatMap((upload) => upload.report ?? []);
  const skipped = [...unsent, ...reports.flatMap((report) => report.skipped)];
  const tally = (["added", "updated", "unchanged"] as const).map(
    (name) => `${reports.flatMap((report) => report[name]).length} ${name}`,
  );
  const sum = (field: "done" | "total") => uploads.reduce((total, upload) => total + upload[field], 0);

  return (
    <section aria-label="Last upload" className="glass space-y-3 p-5">
      <p className="text-soft text-xs">Last upload{uploads[0] && `, ${when(uploads[0].created_at)}`}</p>
      <p role="status" className="font-medium">
        {uploads.some(isUnfinished)
          ? `Reading: ${sum("done")} of ${counted(sum("total"), "file")} done. You may leave this page.`
          : [...tally, `${skipped.length} skipped`].join(", ")}
      </p>
      {uploads.some(isUnfinished) && <progress aria-label="Files read" value={sum("done")} max={sum("total")} />}
      {uploads.map(
        ({ id, name, error }) =>
          error && (
            <Notice key={id} tone="bad">
              {name}: {error}
            </Notice>
          ),
      )}
      {skipped.length > 0 && (
        <div tabIndex={0} className="max-h-72 space-y-2 overflow-y-auto rounded-xl">
          {skipped.map(([source, reason], index) => (
            <Notice key={index} tone="warn">
              Skipped <b>{source}</b>: {reason}.
            </Notice>
          ))}
        </div>
      )}
      <Warnings warnings={reports.flatMap((report) => report.warnings)} />
    </section>
  );
}
