type Json = Record<string, unknown>;

/** Each lockfile, and the command that brings it up to date with its manifest without running the project's code. */
const LOCKFILES = new Map([
  ["package-lock.json", "npm install --package-lock-only --ignore-scripts --no-audit --no-fund"],
  ["npm-shrinkwrap.json", "npm install --package-lock-only --ignore-scripts --no-audit --no-fund"],
  ["pnpm-lock.yaml", "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts"],
  ["yarn.lock", "YARN_ENABLE_IMMUTABLE_INSTALLS=false YARN_ENABLE_SCRIPTS=false YARN_IGNORE_SCRIPTS=true yarn install"],
  ["bun.lock", "bun install --lockfile-only"],
  ["bun.lockb", "bun install --lockfile-only"],
  ["uv.lock", "uv lock"],
  ["poetry.lock", "poetry lock"],
  ["Pipfile.lock", "pipenv lock"],
  ["Cargo.lock", "cargo update --workspace"],
  ["go.sum", "go mod tidy"],
  ["Gemfile.lock", "bundle lock"],
  ["composer.lock", undefined],
]);

/** Manifests that hold nothing but dependencies. */
const LISTS = /^(requirements[\w.-]*\.txt|constraints\.txt|go\.mod|Gemfile|Pipfile)$/;
const OTHERS =
  /^(setup\.(py|cfg)|pnpm-workspace\.yaml|go\.work|pom\.xml|build\.gradle(\.kts)?|\.npmrc|\.yarnrc(\.yml)?)$/;
const JSON_MANIFEST = /^(package|composer)\.json$/;
const TOML_MANIFEST = /^(pyproject|Cargo)\.toml$/;

const JSON_DEPENDENCIES =
  /^(dependencies|(dev|peer|optional|bundled?)Dependencies|(peerD|d)ependenciesMeta|require(-dev)?)$/;
const JSON_CHECKS =
  /^(scripts|config|workspaces|jest|mocha|ava|tap|nyc|c8|eslintConfig|eslintIgnore|prettier|standard|xo|wireit)$/;
const TOML_DEPENDENCIES = /(^|[.-])dependencies(\.|$)|^dependency-groups(\.|$)|^tool\.uv\.sources(\.|$)/;
const TOML_CHECKS =
  /^(tool\.(pytest|coverage|tox|ruff|mypy|pyright|pylint|black|poe|hatch\.envs|pdm\.scripts)|test|(workspace\.)?lints|profile\.test|(lib|bin)\.(test|doctest|harness)|package\.autotests|workspace\.(default-members|exclude))(\.|$)/;

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isLockfile(path: string): boolean {
  return LOCKFILES.has(nameOf(path));
}

/** A file that decides what set-up installs. */
export function isManifest(path: string): boolean {
  return [LISTS, OTHERS, JSON_MANIFEST, TOML_MANIFEST].some((names) => names.test(nameOf(path)));
}

/** A shell command, to run at the repository's root. */
export function relockCommand(path: string): string | undefined {
  const command = LOCKFILES.get(nameOf(path));
  return command && `cd './${path.slice(0, -nameOf(path).length).replaceAll("'", "'\\''")}' && ${command}`;
}

/** What an edit of a manifest touches. Undefined for a kind of manifest that cannot be taken apart. */
export function compareManifests(
  path: string,
  before: string,
  after: string,
): { onlyDependencies: boolean; checks: boolean } | undefined {
  const name = nameOf(path);
  if (LISTS.test(name)) return { onlyDependencies: true, checks: false };
  const json = JSON_MANIFEST.test(name);
  if (!json && !TOML_MANIFEST.test(name)) return undefined;
  const [was, now] = [before, after].map(json ? jsonParts : tomlParts);
  if (!was || !now) return { onlyDependencies: false, checks: true };
  const changed = [...new Set([...was.keys(), ...now.keys()])].filter((key) => was.get(key) !== now.get(key));
  return {
    onlyDependencies: changed.every((key) => (json ? JSON_DEPENDENCIES : TOML_DEPENDENCIES).test(key)),
    checks: changed.some((key) =>
      json ? JSON_CHECKS.test(key) : TOML_CHECKS.test(key) && !TOML_DEPENDENCIES.test(key),
    ),
  };
}

/** The manifest `now`, with what decides how checks run taken from `earlier`. Undefined if they cannot be mixed. */
export function withCheckSettings(path: string, now: string, earlier: string): string | undefined {
  const name = nameOf(path);
  if (LISTS.test(name)) return now;
  if (TOML_MANIFEST.test(name)) {
    const decides = ({ key }: Statement): boolean => TOML_CHECKS.test(key) && !TOML_DEPENDENCIES.test(key);
    return writeToml([
      ...tomlStatements(now).filter((part) => !decides(part)),
      ...tomlStatements(earlier).filter(decides),
    ]);
  }
  const [own, other] = JSON_MANIFEST.test(name) ? [parseObject(now), parseObject(earlier)] : [];
  if (!own || !other) return undefined;
  const entries = [
    ...Object.entries(own).filter(([key]) => !JSON_CHECKS.test(key)),
    ...Object.entries(other).filter(([key]) => JSON_CHECKS.test(key)),
  ];
  return formatLike(now, Object.fromEntries(entries));
}

/** Merges two edits of a `package.json` key by key. Undefined if both changed the same value, in different ways. */
export function mergeDependencies(base: string, ours: string, theirs: string): string | undefined {
  const [was, mine, other] = [base, ours, theirs].map(parseObject);
  const merged = was && mine && other && mergeObjects(was, mine, other, true);
  return merged && formatLike(ours, merged);
}

function mergeObjects(base: Json, ours: Json, theirs: Json, top: boolean): Json | undefined {
  const keys = [...new Set([...Object.keys(ours), ...Object.keys(theirs)])];
  const entries: [string, unknown][] = [];
  for (const key of top ? keys : keys.sort((a, b) => a.localeCompare(b, "en"))) {
    const [was, mine, other] = [base, ours, theirs].map((side) => JSON.stringify(side[key]));
    if (other === was || other === mine) entries.push([key, ours[key]]);
    else if (mine === was) entries.push([key, theirs[key]]);
    else {
      const [a, b, c] = [base, ours, theirs].map((side) => asObject(side[key] ?? {}));
      const inner = top && JSON_DEPENDENCIES.test(key) && a && b && c && mergeObjects(a, b, c, false);
      if (!inner) return undefined;
      entries.push([key, inner]);
    }
  }
  return Object.fromEntries(entries);
}

export function parseObject(text: string): Json | undefined {
  try {
    return asObject(JSON.parse(text.trim() || "{}"));
  } catch {
    return undefined;
  }
}

function asObject(value: unknown): Json | undefined {
  return typeof value === "object" && value && !Array.isArray(value) ? (value as Json) : undefined;
}

function formatLike(model: string, value: Json): string {
  const text = `${JSON.stringify(value, null, /^[ \t]+(?=")/m.exec(model)?.[0] ?? 2)}\n`;
  return model.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

function jsonParts(text: string): Map<string, string> | undefined {
  const object = parseObject(text);
  return object && new Map(Object.entries(object).map(([key, value]) => [key, JSON.stringify(value)]));
}

/** One `key = value` of a TOML file. */
interface Statement {
  /** Dotted, from the top of the file. */
  key: string;
  header: string;
  /** Tells the tables of an array apart. */
  table: string;
  text: string;
}

const TOML_TOKEN = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*|[^"'#[\]{}\n]+|[\s\S]/g;

/** Keeps the text of each value, which a parser would lose, and drops comments. */
function tomlStatements(source: string): Statement[] {
  const statements: Statement[] = [];
  const bare = (name: string): string => name.replace(/[\s"'[\]]/g, "");
  let [header, table, text, depth] = ["", "", "", 0];
  for (const [token] of `${source.replaceAll("\r\n", "\n")}\n`.matchAll(TOML_TOKEN)) {
    if (token === "[" || token === "{") depth++;
    if (token === "]" || token === "}") depth--;
    if (!token.startsWith("#")) text += token;
    if (token !== "\n" || depth > 0) continue;
    text = text.trim();
    if (text.startsWith("["))
      [header, table] = [text, text.startsWith("[[") ? `${text}${statements.length}` : bare(text)];
    else if (text)
      statements.push({
        key: [header, text.split("=", 1)[0] ?? ""].map(bare).filter(Boolean).join("."),
        header,
        table,
        text,
      });
    text = "";
  }
  return statements;
}

function tomlParts(text: string): Map<string, string> {
  const groups = Map.groupBy(tomlStatements(text), ({ key }) => key);
  return new Map([...groups].map(([key, parts]) => [key, parts.map((part) => part.text).join("\n")]));
}

function writeToml(statements: Statement[]): string {
  const tables = [...Map.groupBy(statements, ({ table }) => table).values()];
  return tables.map((parts) => `${[parts[0]?.header, ...parts.map(({ text }) => text)].join("\n")}\n`).join("\n");
}
