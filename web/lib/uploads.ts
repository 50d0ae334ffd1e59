import { call } from "./api";
import { refresh } from "./hooks";
import { keep, switchCollection } from "./tab";
import type { Collection, Setup, Skipped, Upload } from "./types";

/** A file from a dropped folder has its path within it. */
export type DroppedFile = File & { path?: string };

export interface Sent {
  ids: string[];
  unsent: Skipped[];
}

const MAX_BYTES = 100e6;
const FILES_AT_A_TIME = 500;
const CLUTTER = /(^|\/)(\.|~\$)|\/(node_modules|site-packages|__pycache__)\//;
const SAMPLE_FILES = ["handbook.md", "plans.md", "security.txt"];
const SAMPLES = "Samples";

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

function post(files: DroppedFile[], path = "documents") {
  const form = new FormData();
  for (const file of files) form.append("files", file, nameOf(file));
  return call<Upload>(path, "POST", form);
}

export async function upload(files: DroppedFile[]) {
  // A dropped folder brings its hidden files and its installed packages along.
  const wanted = files.filter((file) => !CLUTTER.test(nameOf(file)) || files.length === 1);
  const tooLarge = wanted.filter((file) => file.size > MAX_BYTES);
  const unsent = tooLarge.map((file): Skipped => [nameOf(file), "larger than the limit of 100 MB. Split it"]);
  const sent: Sent = { ids: [], unsent };
  keep("sent", sent);
  for (const batch of inBatches(wanted.filter((file) => !tooLarge.includes(file)))) {
    sent.ids.push((await post(batch)).id);
    keep("sent", sent);
    await refresh("uploads", "workspace");
  }
}

/** They are invented, so they get a collection of their own where the server has several. */
export async function addSamples({ offers_all, is_administrator }: Setup) {
  const fetched = async (name: string) => new File([await (await fetch(`/samples/${name}`)).blob()], `samples/${name}`);
  const files = await Promise.all(SAMPLE_FILES.map(fetched));
  if (!offers_all || !is_administrator) return upload(files);
  const earlier = (await call<Collection[]>("collections")).find(({ name }) => name.toLowerCase() === "samples");
  const { name } = earlier ?? (await call<Collection>("collections", "POST", { name: SAMPLES }));
  await post(files, `documents?collection=${name}`);
  switchCollection(name);
}
