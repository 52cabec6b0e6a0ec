interface Source {
  /** Debian's packages that hold the program. The first that this release has is taken. */
  packages: string[];
  /** The services that come with it. They are kept from starting, now and at boot. */
  holdServices?: string[];
  /** What else installing it does. */
  notice?: string;
}

/** Every program that quickstart or a test may need. */
export const PROGRAMS = {
  dockerd: { packages: ["docker.io"], notice: "Where systemd runs, this starts the system service docker." },
  docker: { packages: ["docker-cli", "docker.io"] },
  "update-ca-certificates": { packages: ["ca-certificates"] },
  python3: { packages: ["python3"] },
  ip: { packages: ["iproute2"] },
  rootlesskit: { packages: ["rootlesskit"] },
  newuidmap: { packages: ["uidmap"] },
  chromium: { packages: ["chromium"] },
  openssl: { packages: ["openssl"] },
  curl: { packages: ["curl"] },
  script: { packages: ["bsdutils"] },
  ssh: { packages: ["openssh-client"] },
  sshd: { packages: ["openssh-server"], holdServices: ["ssh.service", "ssh.socket"] },
  nginx: { packages: ["nginx"], holdServices: ["nginx.service"] },
  promtool: { packages: ["promtool", "prometheus"], holdServices: ["prometheus.service"] },
  shellcheck: { packages: ["shellcheck"] },
  busybox: { packages: ["busybox"] },
  "docker-registry": { packages: ["docker-registry"], holdServices: ["docker-registry.service"] },
  make: { packages: ["make"] },
  git: { packages: ["git"] },
  pip3: { packages: ["python3-pip"] },
  "docker-compose": { packages: ["docker-compose"] },
  // For `npm run test:vm` alone.
  "qemu-system-x86_64": { packages: ["qemu-system-x86"] },
  "qemu-img": { packages: ["qemu-utils"] },
  mmdebstrap: { packages: ["mmdebstrap"] },
  mke2fs: { packages: ["e2fsprogs"] },
} satisfies Record<string, Source>;

export type Program = keyof typeof PROGRAMS;

export function sourceOf(program: Program): Source {
  return PROGRAMS[program];
}
