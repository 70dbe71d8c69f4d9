import { existsSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import os from "node:os";
import path from "node:path";

/**
 * Points package managers, which cannot write the home folder, at two writable folders.
 * `cacheDir` is shared by workspaces, and gets only downloads that are copied out before use.
 * `ownDir` is one workspace's alone, and gets what runs in place or records a build.
 */
export function cacheEnvironment(cacheDir: string, ownDir: string): Record<string, string> {
  const shared = (name: string): string => path.join(cacheDir, name);
  const own = (name: string): string => path.join(ownDir, name);
  if (makeOnce(own("cargo"))) linkCargoConfig(own("cargo"));
  makeOnce(own("run"));
  return {
    npm_config_cache: shared("npm"),
    PIP_CACHE_DIR: shared("pip"),
    // Before version 11, pnpm ignores these and keeps its store in PNPM_HOME.
    pnpm_config_store_dir: shared("pnpm"),
    pnpm_config_package_import_method: "clone-or-copy",
    pnpm_config_side_effects_cache: "false",
    pnpm_config_enable_global_virtual_store: "false",
    pnpm_config_state_dir: own("pnpm-state"),
    PNPM_HOME: own("pnpm"),
    // pnpm 12 takes its locks here, or else in the read-only /tmp.
    XDG_RUNTIME_DIR: own("run"),
    XDG_CACHE_HOME: own("cache"),
    COREPACK_HOME: own("corepack"),
    YARN_GLOBAL_FOLDER: own("yarn"),
    BUN_INSTALL_CACHE_DIR: own("bun"),
    UV_CACHE_DIR: own("uv"),
    POETRY_CACHE_DIR: own("poetry"),
    POETRY_VIRTUALENVS_IN_PROJECT: "true",
    GOPATH: own("go"),
    GOMODCACHE: own("go/pkg/mod"),
    GOCACHE: own("go-build"),
    CARGO_HOME: own("cargo"),
    ...installedBrowsers(),
  };
}

/** False if something is there already. A program may have made it a link, so nothing is written through it. */
function makeOnce(folder: string): boolean {
  if (lstatSync(folder, { throwIfNoEntry: false })) return false;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return true;
}

/** Cargo keeps its registry settings beside its cache, and has no variable to move only the cache. */
function linkCargoConfig(cargoHome: string): void {
  const usersHome = process.env.CARGO_HOME || path.join(os.homedir(), ".cargo");
  for (const name of ["config", "config.toml"].filter((name) => existsSync(path.join(usersHome, name)))) {
    symlinkSync(path.join(usersHome, name), path.join(cargoHome, name));
  }
}

/** Moving XDG_CACHE_HOME would lose the browsers that the user has installed for tests. */
function installedBrowsers(): Record<string, string> {
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
  const folders = Object.entries({ PLAYWRIGHT_BROWSERS_PATH: "ms-playwright", CYPRESS_CACHE_FOLDER: "Cypress" })
    .map(([name, folder]) => [name, path.join(cache, folder)] as const)
    .filter(([name, folder]) => !process.env[name] && existsSync(folder));
  return Object.fromEntries(folders);
}
