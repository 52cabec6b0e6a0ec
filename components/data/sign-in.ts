import { SIGN_IN } from "@/lib/contract";

/** The cookie alone gives no data. These go with it, and only this origin's pages can read them. */
function keys(): { key: string; fileKey: string } {
  const [key = "", fileKey = ""] = localStorage.getItem(SIGN_IN.storage)?.split(".") ?? [];
  return { key, fileKey };
}

export function fetchWithKey(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const headers = new Headers(init?.headers);
  headers.set(SIGN_IN.keyHeader, keys().key);
  return fetch(input, { ...init, headers });
}

/** The address of a download or an image, in a form that this browser may fetch. */
export function fileLink(address: string): string {
  return `${address}${address.includes("?") ? "&" : "?"}${SIGN_IN.fileKeyParam}=${keys().fileKey}`;
}

export function forgetKeys(): void {
  localStorage.removeItem(SIGN_IN.storage);
}

/** Shows the sign-in form, which then comes back to this page. A reload would not, while the cookie is still good. */
export function goToSignIn(): void {
  const url = new URL(location.href);
  url.searchParams.set("token", "");
  location.replace(url);
}

/** When another tab signs out, or in as someone else, all that this one shows is the wrong caller's. */
export function reloadWithOtherTabs(): () => void {
  const changed = ({ key }: StorageEvent): void => {
    if (key === SIGN_IN.storage) location.reload();
  };
  addEventListener("storage", changed);
  return () => removeEventListener("storage", changed);
}
