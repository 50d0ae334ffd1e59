"use client";

import { Upload } from "lucide-react";
import { useDropzone } from "react-dropzone";

/** A file from a dropped folder has its path within it. */
export type DroppedFile = File & { path?: string };

interface Props {
  title: string;
  hint: string;
  isBusy: boolean;
  onFiles: (files: DroppedFile[]) => void;
}

/** It takes any file, since the server says best why one cannot be used. */
export function DropArea({ title, hint, isBusy, onFiles }: Props) {
  const { getRootProps, getInputProps, isDragActive } = useDropzone({
    onDrop: (files) => onFiles([...files]),
    disabled: isBusy,
  });
  return (
    <div
      {...getRootProps({ role: "button", "aria-label": title })}
      className={`glass hover:border-accent flex cursor-pointer flex-col items-center gap-1 border-2 border-dashed p-8 text-center ${isDragActive ? "border-accent" : ""}`}
    >
      <input {...getInputProps()} />
      <Upload className="text-accent mb-1" />
      <p className="font-medium">{isBusy ? "Uploading…" : title}</p>
      <p className="text-soft text-sm">{hint}</p>
    </div>
  );
}
