import { DOWNLOAD_TYPES, downloadHeaders } from "../download-headers";
import { defineRoute, type Route } from "../route";
import { visibleArtifact } from "../visible";

export const artifactRoutes: Route[] = [
  defineRoute({
    name: "getArtifact",
    method: "GET",
    path: "/executions/:id/artifacts/:path{.+}",
    scope: "read",
    summary: "A file that the execution made or changed",
    response: DOWNLOAD_TYPES,
    async handle({ store, param, caller }) {
      const path = param("path");
      const content = await visibleArtifact(store, param("id"), path, caller);
      return new Response(content, { headers: downloadHeaders(path) });
    },
  }),
];
