import { SIGN_IN } from "../../lib/contract";

/** Opens a sign-in link, and returns what a browser would then hold. */
export async function signInByLink(site: string, token: string, reach = fetch, earlierCookie = "") {
  const response = await reach(`${site}/?token=${token}`, { redirect: "manual", headers: { cookie: earlierCookie } });
  const setCookie = response.headers.get("set-cookie")!;
  const cookie = setCookie.split(";")[0]!;
  const [key, fileKey] = response.headers.get("location")!.split(SIGN_IN.fragment)[1]!.split(".") as [string, string];
  return { setCookie, cookie, key, fileKey, headers: { cookie, [SIGN_IN.keyHeader]: key, origin: site } };
}
