"use client";

import { Upload } from "lucide-react";
import { useDropzone } from "react-dropzone";
import type { DroppedFile } from "@/lib/uploads";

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
    // The label and its field do both.
    noClick: true,
    noKeyboard: true,
  });
  return (
    <label
      {...getRootProps({ role: undefined, tabIndex: undefined })}
      className={`glass hover:border-accent outline-accent flex cursor-pointer flex-col items-center gap-1 border-2 border-dashed p-6 text-center has-focus-visible:outline-2 ${isDragActive ? "border-accent" : ""}`}
    >
      <input {...getInputProps({ tabIndex: 0, "aria-label": title })} />
      <Upload className="text-accent mb-1" />
      <span className="font-medium">{isBusy ? "Uploading…" : title}</span>
      <span className="text-soft text-sm">{hint}</span>
    </label>
  );
}
