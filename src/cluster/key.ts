import { createHmac, randomBytes, scryptSync } from "node:crypto";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { sameSecret } from "../executor/same-secret.ts";
import type { Signed } from "./protocol.ts";

const LONG_ENOUGH = 16;

export const MAKE_A_KEY = "Make one with `openssl rand -hex 32`, and give the same to the team and to every worker.";

export function newId(): string {
  return randomBytes(8).toString("hex");
}

/** The secret that a cluster's conductors and workers share. */
export class ClusterKey {
  readonly short: boolean;
  readonly #key: Buffer;

  constructor(env: Env) {
    const text = env.ROPETEAM_CLUSTER_KEY?.trim() || refuse(`ROPETEAM_CLUSTER_KEY is not set. ${MAKE_A_KEY}`);
    this.short = text.length < LONG_ENOUGH;
    // Whoever can read Temporal's history sees signatures, so each guess at the key must be slow.
    this.#key = scryptSync(text, "ropeteam cluster", 32);
  }

  /** The queue that workers poll to be found. Those with another key poll another. */
  get roll(): string {
    return `ropeteam-roll-${this.#derive("roll").toString("hex", 0, 8)}`;
  }

  linkSecret(shift: string): Buffer {
    return this.#derive("link", shift);
  }

  sign<Ticket>(ticket: Ticket): Signed<Ticket> {
    return { ticket, signature: this.#derive("ticket", ticket).toString("base64url") };
  }

  /** Anyone who can reach Temporal may have written `signed`. */
  verify<Ticket>(signed: Signed<Ticket> | undefined): Ticket | undefined {
    return sameSecret(String(signed?.signature), this.sign(signed?.ticket).signature) ? signed?.ticket : undefined;
  }

  #derive(...purpose: unknown[]): Buffer {
    return createHmac("sha256", this.#key).update(JSON.stringify(purpose)).digest();
  }
}
