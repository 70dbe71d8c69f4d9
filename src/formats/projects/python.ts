import { isTestFile } from "../../core/test-files.ts";
import type { Commands, Tree } from "./kind.ts";

const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg", "Pipfile"];
const REQUIREMENTS =
  /^(requirements([-_](dev|tests?))?|(dev|test)[-_]requirements|requirements\/(base|dev|tests?))\.txt$/;
const DEV_GROUPS = ["dev", "test", "tests", "testing", "lint", "typing"];
const PYTHON = ".venv/bin/python";
const PIP = `${PYTHON} -m pip install -q`;
const LINT = { ruff: "ruff check --no-fix .", flake8: "flake8 --extend-exclude=.venv ." };

interface Installer {
  /** Fills `.venv`. */
  setup?: string;
  /** Installs further packages in `.venv`, without touching the project's files. */
  add: string;
}

/** A project that declares nothing relies on what the machine's Python has. */
const UNDECLARED: Installer = { add: `python3 -m venv --system-site-packages .venv && ${PIP}` };

export function pythonProject(tree: Tree): Commands | undefined {
  const requirements = tree.files.filter((file) => REQUIREMENTS.test(file));
  const code = tree.files.filter((file) => file.endsWith(".py"));
  const tests = code.filter(isTestFile);
  // Alone, a stray requirements file or script belongs to the docs or tools of a project in another language.
  const isForeign = ["package.json", "go.mod", "Cargo.toml"].some(tree.has);
  const isDeclared = MANIFESTS.some(tree.has) || requirements.length > 0;
  if (isForeign ? !isDeclared || tests.length === 0 : !isDeclared && tests.length === 0) return undefined;

  const settings = [...MANIFESTS, "tox.ini", ...requirements].map(tree.text).join("\n");
  const declares = (tool: string): boolean => new RegExp(`(^|["'])\\s*${tool}(?![\\w-])`, "im").test(settings);
  const configures = (tool: string, ...files: string[]): boolean =>
    files.some(tree.has) || new RegExp(`^\\s*\\[(tool[.:])?${tool}\\b`, "m").test(settings);
  const linter = configures("ruff", "ruff.toml", ".ruff.toml") ? "ruff" : configures("flake8", ".flake8") && "flake8";
  const hasMypy = configures("mypy", "mypy.ini", ".mypy.ini");

  const usesPytest =
    /pytest/i.test(settings) || tree.has("pytest.ini") || tests.some((it) => it.endsWith("conftest.py"));
  const runner = (!usesPytest && (tree.has("manage.py") ? "manage.py test" : unittest(tree, tests))) || "-m pytest";
  const tools = [runner === "-m pytest" && "pytest", linter, hasMypy && "mypy"].filter((tool) => tool !== false);
  const { setup, add } = isDeclared ? installer(tree, requirements, tools, declares) : UNDECLARED;
  const python = isDeclared ? PYTHON : "python3";
  const mypySettings = section(`${settings}\n${tree.text("mypy.ini")}`, "(tool.)?mypy");
  const mypy = /^\s*(files|packages)\s*=/m.test(mypySettings) ? "mypy" : "mypy .";
  const measured = `${PYTHON} -m coverage run --source=. ${runner}`;
  const report = `${PYTHON} -m coverage report --omit='.venv/*,*/tests/*,*/test/*,test_*.py,setup.py'`;
  return {
    setup,
    lint: linter ? `${python} -m ${LINT[linter]}` : undefined,
    typecheck: hasMypy ? `${python} -m ${mypy}` : undefined,
    test: tests.length > 0 || usesPytest ? `${python} ${runner}` : undefined,
    coverage: `${add} coverage && ${measured} && ${report}`,
    app: tree.has("manage.py") ? `${python} manage.py runserver "127.0.0.1:$PORT"` : undefined,
  };
}

/** For tests that need nothing installed, and that unittest's discovery finds all of. Otherwise pytest runs them. */
function unittest(tree: Tree, tests: string[]): string | undefined {
  const modules = tests.filter((file) => !file.endsWith("__init__.py"));
  const folders = new Set(modules.map((file) => file.slice(0, file.lastIndexOf("/") + 1)));
  const [folder = ""] = folders;
  if (folders.size !== 1 || !/^(tests?\/)?$/.test(folder)) return undefined;
  if (
    !modules.every(
      (file) =>
        file.startsWith(`${folder}test`) && /\bunittest\b.*\bTestCase\b/s.test(tree.text(file).slice(0, 20_000)),
    )
  )
    return undefined;
  return folder && !tree.has(`${folder}__init__.py`) ? `-m unittest discover -s ${folder}` : "-m unittest";
}

function installer(
  tree: Tree,
  requirements: string[],
  tools: string[],
  declares: (tool: string) => boolean,
): Installer {
  const pyproject = tree.text("pyproject.toml");
  const devKeys = (table: string): string[] =>
    DEV_GROUPS.filter((key) => new RegExp(`^\\s*"?${key}"?\\s*=`, "m").test(table));
  const extras = devKeys(
    section(`${pyproject}\n${tree.text("setup.cfg")}`, "(project.optional-dependencies|options.extras_require)"),
  );
  const groups = devKeys(section(pyproject, "dependency-groups"));
  const flags = (flag: string, values: string[]): string => values.map((value) => ` ${flag} ${value}`).join("");
  const missing = tools.filter((tool) => !declares(tool));
  const locked = (sync: string, add: string): Installer => ({
    setup: missing.length > 0 ? `${sync} && ${add} ${missing.join(" ")}` : sync,
    add,
  });
  if (tree.has("uv.lock")) {
    return locked(`uv sync --locked${flags("--extra", extras)}${flags("--group", groups)}`, "uv pip install -q");
  }
  if (tree.has("poetry.lock")) return locked(`poetry install --no-interaction${flags("--extras", extras)}`, PIP);

  // uv and Poetry would write a lockfile, and pip builds their projects too.
  const isPackage = tree.has("setup.py") || /^\s*\[(project|build-system|tool\.poetry)\]/m.test(pyproject);
  const project = isPackage ? ` -e '.${extras.length > 0 ? `[${extras.join(",")}]` : ""}'` : "";
  const wanted = `${project}${flags("-r", requirements)}${flags("--group", groups)}${tools.map((it) => ` ${it}`).join("")}`;
  const steps = ["python3 -m venv .venv", groups.length > 0 && `${PIP} 'pip>=25.1'`, wanted && PIP + wanted];
  return { setup: steps.filter(Boolean).join(" && "), add: PIP };
}

/** The lines under a TOML or INI heading. `name` is a pattern. */
function section(text: string, name: string): string {
  return text.split(/^(?=[ \t]*\[[\w.:-]+\])/m).find((part) => new RegExp(`^\\s*\\[${name}\\]`).test(part)) ?? "";
}
