import { expect, it } from "vitest";
import { serviceOf } from "./service-name";

const compose = { "com.docker.compose.project": "shop", "com.docker.compose.service": "web" };
const pod = (name: string) => ({ "io.kubernetes.pod.namespace": "shop", "io.kubernetes.pod.name": name });

it.each<[Record<string, string>, string | null, string]>([
  [{}, null, "own"],
  [compose, "shop", "web"],
  [{ ...compose, "com.docker.compose.oneoff": "True" }, "shop", "own"],
  [{ ...compose, "com.docker.compose.project": "" }, null, "own"],
  [{ "com.docker.stack.namespace": "shop", "com.docker.swarm.service.name": "shop_web" }, "shop", "web"],
  [{ "com.docker.swarm.service.name": "web" }, null, "web"],
  [pod("web-5d4f8c7b9-x2k4p"), "shop", "web"],
  [pod("log-agent-x2k4p"), "shop", "log-agent"],
  [pod("db-0"), "shop", "db"],
  [pod("redis-cache"), "shop", "redis-cache"],
])("names the service of %o", (labels, group, name) => {
  expect(serviceOf("own", labels)).toEqual({ group, name });
});
