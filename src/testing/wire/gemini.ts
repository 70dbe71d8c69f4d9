import { type Message, serverEvent, textOf, type Wire } from "./wire.ts";

interface Part {
  text?: string;
  functionResponse?: { response: { output?: string; error?: string } };
}

interface Body {
  systemInstruction?: { parts: Part[] };
  contents: { role: "user" | "model"; parts: Part[] }[];
  tools?: { functionDeclarations?: { name: string; parametersJsonSchema?: Record<string, unknown> }[] }[];
}

const CALL = /\/models\/([^/]+):(streamG|g)enerateContent$/;

/** Google's Gemini API. */
export const gemini: Wire<Body> = {
  name: "gemini",
  serves: (path) => CALL.test(path),

  read(body, path) {
    const messages = body.contents.flatMap(({ role, parts }): Message[] =>
      role === "model" ? [{ role: "assistant", text: textOf(parts) }] : parts.map(messageOf),
    );
    const declared = (body.tools ?? []).flatMap((group) => group.functionDeclarations ?? []);
    return {
      model: CALL.exec(path)?.[1] ?? "",
      streamed: path.endsWith(":streamGenerateContent"),
      system: textOf(body.systemInstruction?.parts),
      messages,
      tools: declared.map(({ name, parametersJsonSchema }) => ({ name, input: parametersJsonSchema ?? {} })),
    };
  },

  write({ id, text, calls, usage: { input, output } }, { model, streamed }) {
    const called = calls.map((call) => ({ functionCall: { id: call.id, name: call.name, args: call.input } }));
    const parts = [...(text || calls.length === 0 ? [{ text }] : []), ...called];
    const response = {
      responseId: id,
      modelVersion: model,
      candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
    };
    return [streamed ? serverEvent(response) : JSON.stringify(response)];
  },

  error: (code, message) => ({
    error: {
      code,
      message,
      status: code === 429 ? "RESOURCE_EXHAUSTED" : code < 500 ? "INVALID_ARGUMENT" : "INTERNAL",
    },
  }),
};

function messageOf({ text = "", functionResponse }: Part): Message {
  if (!functionResponse) return { role: "user", text };
  const { response } = functionResponse;
  return { role: "tool", text: response.output ?? response.error ?? JSON.stringify(response) };
}
