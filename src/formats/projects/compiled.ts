import type { Commands, Tree } from "./kind.ts";

export function goProject(tree: Tree): Commands | undefined {
  if (!tree.has("go.mod")) return undefined;
  const profile = '"$TMPDIR/cover.out"';
  return {
    setup: tree.has("go.sum") && !tree.has("vendor/modules.txt") ? "go mod download" : undefined,
    // It compiles every package too, so a build would add nothing.
    lint: "go vet ./...",
    test: "go test ./...",
    coverage: `go test -coverpkg=./... -coverprofile=${profile} ./... && go tool cover -func=${profile}`,
  };
}

export function cargoProject(tree: Tree): Commands | undefined {
  if (!tree.has("Cargo.toml")) return undefined;
  const manifest = tree.text("Cargo.toml");
  const all = /^\s*\[\s*workspace\b/m.test(manifest) ? " --workspace" : "";
  const usesClippy = tree.has("clippy.toml") || tree.has(".clippy.toml") || /\blints\.clippy\b/.test(manifest);
  const usesTarpaulin = tree.has("tarpaulin.toml") || tree.has(".tarpaulin.toml");
  return {
    // Without a lockfile, a fetch would write one.
    setup: tree.has("Cargo.lock") ? "cargo fetch --locked" : undefined,
    lint: usesClippy ? `cargo clippy${all}` : undefined,
    build: `cargo build${all}`,
    // Otherwise one failing target hides the results of the rest.
    test: `cargo test${all} --no-fail-fast`,
    coverage: `cargo ${usesTarpaulin ? "tarpaulin" : "llvm-cov"}${all}`,
  };
}
