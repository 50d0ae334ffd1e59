import Link from "next/link";
import { Intro } from "@/components/parts";

export default function NotFound() {
  return (
    <Intro title="There is no such page">
      <Link href="/" className="button primary">
        Ask a question
      </Link>
    </Intro>
  );
}
