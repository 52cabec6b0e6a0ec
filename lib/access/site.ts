import { isIP } from "node:net";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const EVERY_ADDRESS = ["0.0.0.0", "::"];

export interface SiteOptions {
  /** The address that the server listens on. */
  host: string;
  /** Where browsers reach it, when that is through a proxy. */
  publicUrl?: string;
}

/** The names by which this server may be reached. A fixed list is what stops DNS rebinding. */
export class Site {
  readonly publicUrl: URL | null;
  private readonly names: string[];
  private readonly anyAddress: boolean;

  constructor({ host, publicUrl }: SiteOptions) {
    this.publicUrl = publicUrl ? new URL(publicUrl) : null;
    this.anyAddress = EVERY_ADDRESS.includes(host);
    this.names = [
      ...LOOPBACK,
      isIP(host) === 6 ? `[${host}]` : host.toLowerCase(),
      this.publicUrl?.hostname ?? "localhost",
    ];
  }

  /** Any port is allowed, since a tunnel changes it. An address cannot be rebound, so it needs no list. */
  allowsHost(header: string): boolean {
    const name = /^(\[[\da-f:.]+\]|[\w.-]+)(:\d{1,5})?$/i.exec(header)?.[1]?.toLowerCase();
    if (name === undefined) return false;
    return this.names.includes(name) || (this.anyAddress && isIP(name.replace(/^\[|\]$/g, "")) !== 0);
  }

  /** Exact, port included: another server on this machine is another site. `host` must be an allowed one. */
  allowsOrigin(origin: string, host: string): boolean {
    if (origin === this.publicUrl?.origin) return true;
    return origin === `http://${host.toLowerCase()}` && !this.isPublic(host);
  }

  /** Whether the browser came by the public https address, and so can keep a Secure cookie. */
  isOverTls(host: string, forwardedProto: string | undefined): boolean {
    return this.publicUrl?.protocol === "https:" && (this.isPublic(host) || forwardedProto === "https");
  }

  /** A proxy may pass the name on without its port, as nginx's $host does. */
  private isPublic(host: string): boolean {
    return [this.publicUrl?.host, this.publicUrl?.hostname].includes(host.toLowerCase());
  }
}
