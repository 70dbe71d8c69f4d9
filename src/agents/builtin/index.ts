import type { Driver } from "../driver.ts";
import { connect } from "./provider.ts";
import { openSession } from "./session.ts";

/** An agent in this process, on pi's model clients. It reads no settings or extensions from anywhere. */
export const builtin: Driver = {
  async start(seat, signal) {
    const connection = await connect(seat.player, seat.userEnv);
    signal.throwIfAborted();
    return openSession(seat, connection);
  },
  async preload(player, userEnv) {
    // Node loads its HTTP client on first use.
    await Promise.all([connect(player, userEnv), fetch("data:,")]);
  },
};
