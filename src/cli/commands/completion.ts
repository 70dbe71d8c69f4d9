// A shell's script only passes the line to `ropeteam __complete`, which answers from the command definitions.
import type { Argument, Command, Option } from "commander";
import { Refusal } from "../../core/refusal.ts";
import { type Candidate, namesOf } from "../../terminal/names.ts";
import { print } from "../../text/output.ts";

const SCRIPTS = {
  bash: `# Add to ~/.bashrc: eval "$(ropeteam completion bash)"
_ropeteam() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    COMPREPLY+=("\${line%%$'\\t'*}")
  done < <(ropeteam __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _ropeteam ropeteam`,
  zsh: `# Add to ~/.zshrc, after compinit: eval "$(ropeteam completion zsh)"
_ropeteam() {
  local -a found
  found=(\${(f)"$(ropeteam __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  if (( $#found )); then _describe ropeteam found; else _files; fi
}
compdef _ropeteam ropeteam`,
  fish: `# Add to ~/.config/fish/config.fish: ropeteam completion fish | source
function __ropeteam_complete
  set -l current (commandline -ct)
  ropeteam __complete -- (commandline -opc)[2..] "$current" 2>/dev/null; or __fish_complete_path "$current"
end
complete -c ropeteam -f -a '(__ropeteam_complete)'`,
};

/** A shell inserts a candidate as it is, and a repository's files name some of them. */
const PLAIN_WORD = /^[\p{L}\p{N}_@./+-]+$/u;

export async function completion(shell: keyof typeof SCRIPTS): Promise<void> {
  print(SCRIPTS[shell]);
}

/** The last word is the one being typed. It fails when it has nothing to offer, and the shell then offers files. */
export async function complete(words: string[], _: unknown, self: Command): Promise<number> {
  const typed = words.at(-1) ?? "";
  // Bash splits `--preset=tdd` into three words, and the other shells do not.
  const joined = /^(--[\w-]+)=(.*)$/s.exec(typed);
  const before = [...words.slice(0, -1).filter((word) => word !== "="), ...(joined?.[1] ? [joined[1]] : [])];
  const start = joined?.[2] ?? (typed === "=" ? "" : typed);
  const all = await candidates(self.parent ?? self, before, start).catch((error) => {
    if (error instanceof Refusal) return [];
    throw error;
  });
  const found = all.filter(({ name }) => name.startsWith(start) && PLAIN_WORD.test(name));
  for (const { name, description = "" } of found)
    print(`${joined ? `${joined[1]}=` : ""}${name}\t${description.replace(/\s+/g, " ").slice(0, 80)}`);
  return found.length > 0 ? 0 : 1;
}

async function candidates(program: Command, before: string[], start: string): Promise<Candidate[]> {
  let command = program;
  let open: Option | undefined;
  const given: string[] = [];
  for (const word of before) {
    const inner = command.commands.find((each) => each.name() === word);
    if (open) open = undefined;
    else if (word.startsWith("-"))
      open = command.options.find(({ long, short, required }) => required && (long === word || short === word));
    else if (inner) command = inner;
    else given.push(word);
  }
  const help = command.createHelp();
  const team = given[command.registeredArguments.findIndex((each) => each.name() === "team")];
  const valuesOf = async ({ argChoices }: Option | Argument, kind: string): Promise<Candidate[]> =>
    argChoices?.map((name) => ({ name })) ?? namesOf(kind, team);
  if (open) return valuesOf(open, kindOf(open));
  if (start.startsWith("-"))
    return help.visibleOptions(command).map(({ long = "", description }) => ({ name: long, description }));
  const argument = command.registeredArguments[given.length];
  if (argument) return valuesOf(argument, command.parent?.name() === "presets" ? "preset" : argument.name());
  return given.length > 0
    ? []
    : help.visibleCommands(command).map((each) => ({ name: each.name(), description: each.description() }));
}

/** What an option's value names: its placeholder says, unless that is only `<name>`. */
function kindOf(option: Option): string {
  const placeholder = /<(.*)>/.exec(option.flags)?.[1] ?? "";
  if (option.long === "--name") return "new team";
  return placeholder === "name" ? option.name() : placeholder;
}
