/** An environment as a process has it. It is passed around, so that a caller can give its own. */
export type Env = Record<string, string | undefined>;
