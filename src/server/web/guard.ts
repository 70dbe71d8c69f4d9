import type { MiddlewareHandler } from "hono";
import { sameSecret } from "../../executor/same-secret.ts";

/** Any port, so that the address also works through an SSH tunnel. */
const LOOPBACK = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",
    "font-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; "),
  "cache-control": "no-store",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

/** The token travels in the address. A cookie would also go to every other port, where members run their servers. */
export function guard(token: string): MiddlewareHandler {
  return async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    const { host = "", origin } = context.req.header();
    if (!LOOPBACK.test(host)) return context.text("The dashboard answers only as 127.0.0.1 or localhost.", 403);
    if (origin !== undefined && origin !== `http://${host}`)
      return context.text("The dashboard answers only its own page.", 403);
    if (!sameSecret(context.req.query("token") ?? "", token))
      return context.text("Open the whole address that `ropeteam web` printed. Its token is new at each start.", 401);
    return next();
  };
}
