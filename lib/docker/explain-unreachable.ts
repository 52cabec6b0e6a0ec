import { fix, messageOf, shellQuote } from "../contract";
import { parseAddress } from "./address";
import type { Endpoint } from "./discovery";
import {
  explainDeniedSocket,
  explainSilentSocket,
  explanation,
  THIS_MACHINE,
  type Explanation,
  type Machine,
} from "./explain-socket";
import { sshTarget, type SshAddress } from "./ssh-socket";

const NO_ROUTE = ["ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "ENETUNREACH", "ETIMEDOUT"];

/** Why an engine does not answer, and the command that mends it. */
export function explainUnreachable(endpoint: Endpoint, error: unknown, machine: Machine = THIS_MACHINE): Explanation {
  const { url, problem } = endpoint;
  if (problem) return explainProblem(endpoint, problem);
  const address = parseAddress(url);
  const code = codeOf(error);
  const said = messageOf(error).replace(/\s+/g, " ").trim().replace(/\.$/, "").slice(0, 300);

  if (code === "UNSUPPORTED") {
    const mend = fix("Use Docker 19.03 or later, or Podman, with Linux containers.");
    return explanation("unsupported-engine", `The engine at ${url} cannot be used: ${said}.`, mend);
  }
  if (code === "HUNG" || said.startsWith("the engine did not answer")) return explainHung(endpoint);
  if (address.kind === "ssh" && (code === "SSH" || code === "NO_SSH")) return explainSsh(address, code, said);
  if (address.kind === "socket") {
    if (code === "EACCES" || code === "EPERM") return explainDeniedSocket(address.path);
    if (["ENOENT", "ECONNREFUSED", "ENOTSOCK", "ENOTDIR"].includes(code)) {
      return explainSilentSocket(address.path, machine);
    }
  }
  if (address.kind === "tcp") {
    if (code === "ECONNREFUSED") {
      return explanation("not-running", `Nothing listens at ${url}.`, fix("Start the engine, or correct the port."));
    }
    if (NO_ROUTE.includes(code)) {
      const mend = fix("Check the host's name, the network and any firewall between here and there.", [
        `ping -c 3 ${shellQuote(address.host)}`,
      ]);
      return explanation("host-unreachable", `${address.host} cannot be reached: ${said}.`, mend);
    }
    const tls = explainTls(endpoint, code, said);
    if (tls) return tls;
  }
  const status = (error as { statusCode?: number | null } | null)?.statusCode ?? 0;
  if (code === "NOT_AN_ENGINE" || code.startsWith("HPE_") || status === 404 || (status >= 300 && status < 400)) {
    const mend = fix("Correct the URL: it must name the socket or port of Docker's or Podman's API.");
    return explanation("not-an-engine", `Something answers at ${url}, but not as a container engine does.`, mend);
  }
  if (status === 401 || status === 403) {
    const mend = fix("Allow this client in the proxy or authorisation plugin in front of the engine.");
    return explanation("permission-denied", `${url} refuses this client: ${said}.`, mend);
  }
  const mend = fix("See whether the engine is stopping or restarting. On its host, its log says why.", [
    "sudo journalctl -n 50 _COMM=dockerd _COMM=podman",
  ]);
  return explanation("connection-failed", `The connection to ${url} failed: ${said}.`, mend);
}

function codeOf(error: unknown): string {
  const { code, cause } = (error ?? {}) as { code?: unknown; cause?: unknown };
  return typeof code === "string" ? code : cause ? codeOf(cause) : "";
}

function explainProblem({ origin, url }: Endpoint, problem: string): Explanation {
  if (origin === "context" || url.startsWith("context://")) {
    const mend = fix("Choose a context that exists, with DOCKER_CONTEXT or `docker context use`.", [
      "docker context ls",
    ]);
    return explanation("bad-address", `The Docker context cannot be used: ${problem}.`, mend);
  }
  const mend =
    origin === "DOCKER_HOST"
      ? fix("Correct DOCKER_HOST, or unset it to use the local engines.", ["unset DOCKER_HOST"])
      : fix("Correct the engine's URL.");
  return explanation("bad-address", `${origin === "DOCKER_HOST" ? origin : "The URL"} is wrong: ${problem}.`, mend);
}

function explainHung({ url }: Endpoint): Explanation {
  const unit = url.endsWith("/podman.sock") ? "podman.service" : "docker.service";
  const system = /^unix:\/\/(\/var)?\/run\/(docker|podman\/podman)\.sock$/.test(url) && "sudo systemctl";
  const systemctl = system || (url.startsWith("unix:///run/user/") && "systemctl --user");
  const mend = fix(
    "Wait if its host is overloaded; otherwise check the way there, and restart the engine.",
    systemctl ? [`${systemctl} restart ${unit}`] : [],
    systemctl ? "A restart stops the engine's containers, unless live-restore is on." : null,
  );
  return explanation("not-responding", `The engine at ${url} does not answer in time.`, mend);
}

function explainTls({ url, tls }: Endpoint, code: string, said: string): Explanation | null {
  if (!tls) {
    if (!/HTTP request to an HTTPS server/.test(said)) return null;
    const mend = fix("Turn TLS on, with ca.pem, cert.pem and key.pem in DOCKER_CERT_PATH (default ~/.docker).", [
      "export DOCKER_TLS_VERIFY=1",
    ]);
    return explanation("tls-required", `The engine at ${url} only speaks TLS.`, mend);
  }
  const failed = (message: string, summary: string): Explanation => explanation("tls-failed", message, fix(summary));
  if (code === "TLS_FILES") {
    return failed(
      `The TLS files in ${tls.certPath} cannot be used: ${said}.`,
      "Make them readable PEM files that match.",
    );
  }
  if (/wrong version number|packet length too long/i.test(said)) {
    return failed(`${url} does not speak TLS.`, "Use the engine's TLS port, usually 2376.");
  }
  if (/alert (bad certificate|certificate|unknown ca|handshake failure)/i.test(said)) {
    const summary = `Put a cert.pem and key.pem that the engine's authority signed in ${tls.certPath}.`;
    return failed(`The engine at ${url} does not accept this client's certificate.`, summary);
  }
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") {
    return failed(`The engine's certificate is for another name: ${said}.`, "Use a name that its certificate lists.");
  }
  if (!/CERT|SIGNATURE/.test(code)) return null;
  const summary = `Put the ca.pem that signed it in ${tls.certPath}, or renew it if it has expired.`;
  return failed(`The certificate of ${url} is not trusted: ${said}.`, summary);
}

function explainSsh(address: SshAddress, code: string, said: string): Explanation {
  if (code === "NO_SSH") {
    return explanation("ssh-failed", "The ssh program is not installed here.", fix("Install OpenSSH's client."));
  }
  const ssh = ["ssh", ...sshTarget(address)].map(shellQuote).join(" ");
  const { host } = address;
  const answer = (cause: string, message: string, summary: string, command: string): Explanation =>
    explanation(cause, message, fix(summary, [command]));

  if (/Host key verification failed/.test(said)) {
    const summary = "Connect once by hand, and accept the key only if its fingerprint is the host's.";
    return answer("ssh-failed", `The host key of ${host} is unknown, or has changed.`, summary, `${ssh} true`);
  }
  if (/Permission denied \(/.test(said)) {
    const summary = "Load a key that the host accepts into your ssh agent; limitproof cannot answer a prompt.";
    return answer("ssh-failed", `${host} accepts none of this user's ssh keys.`, summary, "ssh-add");
  }
  if (/docker: (command )?not found|command not found: docker/.test(said)) {
    const summary = `Install Docker on ${host}, until this prints its version.`;
    return answer("not-installed", `${host} has no docker command.`, summary, `${ssh} docker version`);
  }
  if (/connect: permission denied|permission denied while trying/.test(said)) {
    const command = `${ssh.replace("ssh", "ssh -t")} 'sudo usermod -aG docker "$(id -un)"'`;
    const message = `The ssh user may not open the engine's socket on ${host}.`;
    return answer(
      "permission-denied",
      message,
      "Add that user to the docker group, which is as good as root.",
      command,
    );
  }
  if (/Is the docker daemon running|dial unix/.test(said)) {
    const command = `${ssh.replace("ssh", "ssh -t")} sudo systemctl start docker`;
    return answer("not-running", `ssh reaches ${host}, but Docker is not running there.`, "Start it.", command);
  }
  return answer(
    "ssh-failed",
    `ssh to ${host} failed: ${said}.`,
    "Make this work without a prompt.",
    `${ssh} docker version`,
  );
}
