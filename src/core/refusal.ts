/** Bad input, or a request that the rules forbid. Its message says what happened and what to do next. */
export class Refusal extends Error {
  override name = "Refusal";
}

export function refuse(reason: string): never {
  throw new Refusal(reason);
}
