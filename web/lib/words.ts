import type { Cost, Origin } from "./types";

export function counted(count: number, noun: string) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function percent(share: number) {
  return share.toLocaleString("en", { style: "percent", maximumFractionDigits: 2 });
}

export function roughly(share: number) {
  return share.toLocaleString("en", { style: "percent", maximumFractionDigits: share < 0.1 ? 1 : 0 });
}

export function listed(names: string[]) {
  return names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
}

export function capitalised(text: string) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function costOf({ ms, calls, input_tokens, output_tokens }: Cost) {
  const time = ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
  return calls ? `${time} · ${input_tokens.toLocaleString("en")} + ${counted(output_tokens, "token")}` : time;
}

export function placeOf({ source, place }: Origin) {
  const { page, slide, sheet, row, line, section } = place;
  const inSheet = sheet && section?.startsWith(sheet) ? section.slice(sheet.length + 3) : section;
  const within = [
    page && `page ${page}`,
    slide && `slide ${slide}`,
    sheet,
    row && `row ${row}`,
    line && `line ${line}`,
  ];
  const parts = [source, ...within, inSheet];
  return parts.filter(Boolean).join(" · ");
}

export function when(time: string) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
