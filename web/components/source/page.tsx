"use client";

import { useEffect, useState } from "react";
import useSWRImmutable from "swr/immutable";
import { Failure } from "@/components/messages";
import { call, fileOf, passwords } from "@/lib/api";
import { useNearness, type Marking } from "./scroller";

interface Props extends Marking {
  path: string;
  source: string;
  number: number;
  shape: number;
}

export function Page(props: Props) {
  const [element, isNear] = useNearness();
  return (
    <div
      ref={element}
      data-unit={props.number}
      style={{ aspectRatio: 1 / props.shape }}
      className="border-line relative overflow-hidden rounded border bg-white"
    >
      {isNear && <Picture {...props} />}
      <span className="absolute right-1 bottom-1 rounded bg-neutral-700 px-1.5 text-xs text-white">{props.number}</span>
    </div>
  );
}

function Picture({ path, source, number, query, quotes, target }: Props) {
  const [picture, setPicture] = useState<string | Error>();
  const [address, password] = [`${path}/pages/${number}`, passwords.get(source)];
  useEffect(() => {
    const url = fileOf(address, password).then(URL.createObjectURL);
    url.then(setPicture, setPicture);
    return () => void url.then(URL.revokeObjectURL, () => {});
  }, [address, password]);
  const marks = useSWRImmutable<number[][][], Error>(query ? `${address}/boxes?${query}` : null, (key: string) =>
    call<number[][][]>(key, "GET", undefined, password),
  );
  const isLost = target >= 0 && marks.data?.[target].length === 0;

  return (
    <>
      {typeof picture === "string" && (
        // eslint-disable-next-line @next/next/no-img-element -- a static export has no image service
        <img src={picture} alt={`Page ${number}`} className="absolute size-full" />
      )}
      {marks.data?.map((boxes, span) =>
        boxes.map(([left, top, width, height], index) => (
          <mark
            key={`${span} ${index}`}
            data-target={(span === target && !index) || undefined}
            className={`absolute ring-2 mix-blend-multiply ${span < quotes ? "bg-amber-200 ring-amber-200" : span === target ? "bg-sky-300 ring-sky-500" : "bg-sky-200 ring-sky-200"}`}
            style={{
              left: `${100 * left}%`,
              top: `${100 * top}%`,
              width: `${100 * width}%`,
              height: `${100 * height}%`,
            }}
          />
        )),
      )}
      <div className="bg-paper absolute inset-x-2 top-2 rounded-xl text-sm shadow empty:hidden">
        <Failure error={picture instanceof Error ? picture : marks.error} />
        {marks.isLoading && target >= 0 && <p className="p-2">Finding the place on this page…</p>}
        {isLost && <p className="p-2">It could not be placed on this page. Choose Text to see it marked.</p>}
      </div>
    </>
  );
}
