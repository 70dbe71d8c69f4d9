// A place in the dashboard is `#/team/tab/item`, so that the token stays in the address's query.
import { useSyncExternalStore } from "react";

export function link(...parts: string[]): string {
  return `#/${parts.map((part) => encodeURIComponent(part.toWellFormed())).join("/")}`;
}

function subscribe(changed: () => void): () => void {
  const moved = (): void => {
    changed();
    scrollTo(0, 0);
  };
  addEventListener("hashchange", moved);
  return () => removeEventListener("hashchange", moved);
}

export function useRoute(): string[] {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  try {
    return hash.split("/").slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [];
  }
}
