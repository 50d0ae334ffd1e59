"use client";

import useSWR from "swr";
import { DropArea } from "@/components/drop-area";
import { Failure, Message, Warnings } from "@/components/messages";
import { Notice } from "@/components/parts";
import { isUnfinished, useAction } from "@/lib/hooks";
import { useKept } from "@/lib/tab";
import type { Upload } from "@/lib/types";
import { upload, type Sent } from "@/lib/uploads";
import { when } from "@/lib/words";

/** Takes files, and tells what came of them. Those that could not be read are in the list of documents. */
export function Uploader({ hint, showsOnlyFaults }: { hint: string; showsOnlyFaults?: boolean }) {
  const sending = useAction();
  const [sent] = useKept<Sent>("sent");
  const { data: all = [] } = useSWR<Upload[]>("uploads");
  const uploads = all.filter((each, index) => (sent ? sent.ids.includes(each.id) : !index));
  const reports = uploads.flatMap((each) => each.report ?? []);
  const skipped = [...(sent?.unsent ?? []), ...reports.flatMap((report) => report.skipped)];
  const tally = (["added", "updated", "unchanged"] as const).map(
    (name) => `${reports.flatMap((report) => report[name]).length} ${name}`,
  );
  const unlisted = skipped.filter(([, why]) =>
    /^(larger than the limit|another file of this|\w+ (before|while) it was)/.test(why),
  );

  return (
    <>
      <DropArea
        title="Drop files or a folder here, or choose files"
        hint={hint}
        isBusy={sending.isBusy}
        onFiles={(files) => sending.run(() => upload(files))}
      />
      <Failure error={sending.error} />
      {!showsOnlyFaults && reports.length > 0 && !uploads.some(isUnfinished) && (
        <p role="status" className="text-soft px-1 text-sm">
          Last upload, {when(uploads[0].created_at)}: {[...tally, `${skipped.length} skipped`].join(", ")}
        </p>
      )}
      {uploads.map(
        ({ id, name, error }) =>
          error && (
            <Notice key={id} tone="bad">
              {name}: <Message text={error} />
            </Notice>
          ),
      )}
      <Warnings warnings={unlisted.map(([source, why]) => `Skipped ${source}: ${why}.`)} />
    </>
  );
}
