import type { LimitName } from "../../lib/contract";

export interface Stack {
  /** The project, and the service of its public Compose file whose settings these are. */
  name: string;
  /** For `docker run`. DATA is an ordinary folder, and SOCKET the engine's own. */
  flags: string;
  /** The limits that it asks for, besides the engine's defaults. */
  asks: LimitName[];
  /** Words of what it reaches on its host. */
  reaches?: string;
  /** It starts as root, and then becomes another user, or has workers that do. */
  drops?: "itself" | "workers";
}

const HEALTH = "--health-cmd true --health-interval 3s";
const TIME_ZONE = "-v /etc/localtime:/etc/localtime:ro";
const LOCKED = "--read-only --security-opt no-new-privileges:true --cap-drop ALL";
const ENGINE = "-v SOCKET:/var/run/docker.sock";
const logs = (size: string, files: number) =>
  `--log-driver json-file --log-opt max-size=${size} --log-opt max-file=${files}`;
const keep = (names: string) => `--cap-drop ALL ${names.replace(/\S+/g, "--cap-add $&")}`;

/**
 * Limit, mount, user and namespace settings as well-known projects have published them. They are cut to fit a test host:
 * system folders are read-only, devices are ones that any host has, and no ulimit or count of CPUs is above the host's.
 * What each asks for and reaches is model-labelled, and is checked against a probe inside the container.
 */
// prettier-ignore
export const STACKS: Stack[] = [
  { name: "Sentry: redis", flags: `--ulimit nofile=10032:10032 -v /data ${HEALTH}`, asks: ["openFiles"], drops: "itself" },
  { name: "Immich: database", flags: "--shm-size 128m -v DATA:/var/lib/postgresql/data", asks: ["tmpfs"], drops: "itself" },
  { name: "Nextcloud: database", flags: `--user 999 --init --shm-size 256m --read-only --tmpfs /var/run/postgresql --cap-drop NET_RAW -v /data ${HEALTH}`, asks: ["user", "tmpfs", "readOnlyRoot", "capabilities"] },
  { name: "Nextcloud: collabora", flags: "--init --cap-add MKNOD --cap-add SYS_ADMIN --cap-add CHOWN --cap-drop NET_RAW", asks: ["capabilities"], reaches: "SYS_ADMIN" },
  { name: "Harbor: clair", flags: `--cpu-quota 50000 ${keep("DAC_OVERRIDE SETGID SETUID")} --mount type=bind,src=DATA,dst=/etc/clair`, asks: ["cpu", "capabilities"], drops: "itself" },
  { name: "Elasticsearch: es01", flags: `--memory 1g --user 1000:0 -v /data ${HEALTH}`, asks: ["memory", "swap", "user"] },
  { name: "Selenium: chrome", flags: "--shm-size 2g --user 1200", asks: ["tmpfs", "user"] },
  { name: "Dockprom: cadvisor", flags: "-v /:/rootfs:ro -v /var/run:/hostrun:ro -v /sys:/sys:ro", asks: [], reaches: "lift any limit" },
  { name: "Dockprom: nodeexporter", flags: "--user 65534 -v /proc:/host/proc:ro -v /sys:/host/sys:ro", asks: ["user"], reaches: "/proc" },
  { name: "Frigate: dev", flags: `--user 1000 --group-add 109 --group-add 44 --shm-size 256m --device /dev/fuse ${TIME_ZONE} -v DATA:/media/frigate`, asks: ["user", "tmpfs"], reaches: "/dev/fuse" },
  { name: "wg-easy", flags: "--cap-add NET_ADMIN --cap-add SYS_MODULE --sysctl net.ipv4.ip_forward=1 -v DATA:/etc/wireguard", asks: [], reaches: "SYS_MODULE" },
  { name: "SearXNG: searxng", flags: `${keep("CHOWN SETGID SETUID DAC_OVERRIDE")} ${logs("1m", 1)} -v DATA:/etc/searxng:rw`, asks: ["capabilities", "logs"], drops: "itself" },
  { name: "SearXNG: caddy", flags: `--network host ${keep("NET_BIND_SERVICE DAC_OVERRIDE")} -v DATA:/etc/caddy:ro`, asks: ["capabilities"], reaches: "network" },
  { name: "OpenTelemetry demo: checkout", flags: `--memory 20m ${logs("5m", 2)}`, asks: ["memory", "swap", "logs"] },
  { name: "Judge0: worker", flags: "--privileged -v DATA:/usr/src/api:ro", asks: [], reaches: "--privileged" },
  { name: "Docker ProofRunner", flags: `--cap-add audit_control --network host --pid host ${ENGINE} -v /var/lib:/var/lib:ro`, asks: [], reaches: "lift any limit" },
  { name: "docker-mailserver", flags: `-v DATA:/var/mail -v DATA:/tmp/docker-mailserver ${TIME_ZONE} ${HEALTH}`, asks: [], drops: "workers" },
  { name: "Zabbix: server", flags: "--user 1997 --init --cpus 0.70 --memory 1g --memory-reservation 512m --ulimit nproc=4096 --tmpfs /tmp -v DATA:/usr/lib/zabbix:ro", asks: ["user", "cpu", "memory", "swap"] },
  { name: "Zabbix: agent", flags: "--user 1997 --init --privileged --pid host --cpus 0.2 --memory 128m --memory-reservation 64m --tmpfs /tmp", asks: ["user", "cpu", "memory", "swap"], reaches: "processes" },
  { name: "mailcow: dovecot", flags: "--cap-add NET_BIND_SERVICE --ulimit nproc=4096 -v DATA:/etc/dovecot:z -v DATA:/etc/ssl/mail:ro,z", asks: [], drops: "workers" },
  { name: "Airflow: worker", flags: `--user 50000:0 -v DATA:/opt/airflow/dags ${HEALTH}`, asks: ["user"] },
  { name: "Airflow: init", flags: "--user 0:0 -v DATA:/sources", asks: [] },
  { name: "Beszel: agent", flags: `--network host ${ENGINE}:ro -v DATA:/var/lib/beszel-agent`, asks: [], reaches: "lift any limit" },
  { name: "Watchtower", flags: `${ENGINE}:ro`, asks: [], reaches: "lift any limit" },
  { name: "Redlib", flags: `--user nobody ${LOCKED} ${HEALTH}`, asks: ["user", "readOnlyRoot", "noNewPrivileges", "capabilities"] },
  { name: "Nitter: redis", flags: `--user 999:1000 ${LOCKED} -v /data`, asks: ["user", "readOnlyRoot", "noNewPrivileges", "capabilities"] },
  { name: "dockur: windows", flags: "--device /dev/net/tun --cap-add NET_ADMIN -v DATA:/storage", asks: [], reaches: "/dev/net/tun" },
  { name: "PhotoPrism: mariadb", flags: "--security-opt seccomp=unconfined --security-opt apparmor=unconfined -v DATA:/var/lib/mysql", asks: [], drops: "itself" },
  { name: "Mattermost: postgres", flags: "--security-opt no-new-privileges:true --pids-limit 100 --read-only --tmpfs /tmp --tmpfs /var/run/postgresql -v DATA:/var/lib/postgresql/data", asks: ["noNewPrivileges", "pids", "readOnlyRoot"], drops: "itself" },
  { name: "Firecrawl: playwright", flags: `--cpus 2 --memory 4g --memory-swap 4g --security-opt no-new-privileges:true --cap-drop ALL --tmpfs /tmp/.cache:noexec,nosuid,size=1g ${logs("10m", 3)}`, asks: ["cpu", "memory", "swap", "noNewPrivileges", "capabilities", "tmpfs", "logs"] },
  { name: "Lemmy: pictrs", flags: `--user 991:991 ${logs("50m", 4)} -v DATA:/mnt:Z`, asks: ["user", "logs"] },
  { name: "Coroot: node-agent", flags: "--privileged --pid host -v /sys/fs/cgroup:/host/sys/fs/cgroup:ro", asks: [], reaches: "lift any limit" },
];
