export { DocumentsView as default } from "@/components/documents/documents-view";

export const metadata = { title: "Documents" };
