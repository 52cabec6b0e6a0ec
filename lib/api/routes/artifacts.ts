import { posix } from "node:path";
import { defineRoute, type Route } from "../route";
import { visibleArtifact } from "../visible";

/** Only formats that cannot hold a script are shown. Anything else, SVG and HTML included, is a download. */
const IMAGE_TYPES = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".gif", "image/gif"],
  [".webp", "image/webp"],
]);

export const artifactRoutes: Route[] = [
  defineRoute({
    name: "getArtifact",
    method: "GET",
    path: "/executions/:id/artifacts/:path{.+}",
    scope: "read",
    summary: "A file that the execution made or changed",
    response: ["application/octet-stream", ...new Set(IMAGE_TYPES.values())],
    async handle({ store, param, caller }) {
      const path = param("path");
      const content = await visibleArtifact(store, param("id"), path, caller);
      const image = IMAGE_TYPES.get(posix.extname(path).toLowerCase());
      const name = encodeURIComponent(posix.basename(path)).replace(
        /['()*]/g,
        (char) => `%${char.charCodeAt(0).toString(16)}`,
      );
      const headers = {
        "content-type": image ?? "application/octet-stream",
        "content-disposition": `${image ? "inline" : "attachment"}; filename*=UTF-8''${name}`,
        "content-security-policy": "sandbox; default-src 'none'",
      };
      return new Response(content, { headers });
    },
  }),
];
