// `ropeteam tool` runs at every step of some members, so this file imports nothing heavy, not even `fetch`.
import { request } from "node:http";
import { text } from "node:stream/consumers";
import type { ToolResult } from "../agents/driver.ts";

export interface Address {
  url: string;
  token: string;
}

export function post({ url, token }: Address, route: string, body: unknown): Promise<ToolResult> {
  return new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    request(url + route, { method: "POST", headers, agent: false }, (response) => {
      text(response)
        .then((json): ToolResult => JSON.parse(json))
        .then(resolve, reject);
    })
      .on("error", reject)
      .end(JSON.stringify(body));
  });
}
