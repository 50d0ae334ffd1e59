export { LibraryView as default } from "@/components/library/library-view";

export const metadata = { title: "Approved answers" };
