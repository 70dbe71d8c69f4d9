import os from "node:os";
import path from "node:path";

const IN_HOME = [
  ...[".ssh", ".gnupg", ".netrc", ".git-credentials", ".git-credential-cache", ".cache/git/credential"],
  ...[".aws", ".azure", ".oci", ".kube", ".docker", ".vault-token", ".terraform.d/credentials.tfrc.json"],
  ...[".password-store", ".pgpass", ".my.cnf", ".pypirc", ".gem/credentials", ".cache/huggingface/token"],
  ...[".cargo/credentials", ".cargo/credentials.toml", ".bash_history", ".zsh_history"],
  ...[".claude", ".claude.json", ".codex", ".gemini", ".pi"],
  ...[".mozilla", ".colima", ".lima", ".orbstack/run", ".1password"],
  ...["Library/Cookies", "Library/Application Support/Google/Chrome", "Library/Application Support/Firefox"],
];
const IN_CONFIG = [
  ...["gh", "hub", "glab-cli", "github-copilot", "git/credentials", "gcloud", "doctl", "op", "rclone", "sops"],
  ...["containers/auth.json", "anthropic", "opencode", "temporalio", "google-chrome", "chromium"],
];
const IN_DATA = ["opencode", "keyrings"];

/** Variables that move one of those files or name a socket. */
const VARIABLES = [
  ...["CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "GH_CONFIG_DIR", "GNUPGHOME", "NETRC"],
  ...["AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "AZURE_CONFIG_DIR", "CLOUDSDK_CONFIG"],
  ...["GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG", "DOCKER_CONFIG", "DOCKER_HOST"],
  ...["TEMPORAL_CONFIG_FILE", "TEMPORAL_TLS_CLIENT_KEY_PATH"],
  ...["XDG_RUNTIME_DIR", "SSH_AUTH_SOCK", "TMUX", "XAUTHORITY", "VSCODE_IPC_HOOK_CLI", "VSCODE_GIT_IPC_HANDLE"],
];

/** A read-only file system does not stop a connection, and what listens on these runs commands outside the sandbox. */
const SOCKETS = [
  ...["/var/run/docker.sock", "/run/docker.sock", "/run/docker", "/run/containerd", "/run/podman", "/run/libvirt"],
  ...["/run/user", "/run/dbus", "/run/systemd/private", "/run/screen", "/run/WSL", "/run/snapd.socket"],
  ...["/var/snap/lxd/common/lxd/unix.socket", "/run/secrets", "/tmp/.X11-unix"],
];

/** Credentials, and sockets that lead out of a sandbox. They need not exist. */
export function privatePaths(env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME || os.homedir();
  const under = (folders: (string | undefined)[], names: string[]): string[] =>
    folders.flatMap((folder) => (folder ? names.map((name) => path.join(folder, name)) : []));
  const named = VARIABLES.flatMap((name) => env[name]?.split(/[:,]/) ?? [])
    .filter((file) => path.isAbsolute(file))
    .map((file) => path.resolve(file))
    // A variable set to a general folder, as in XDG_RUNTIME_DIR=/tmp, must not hide all of it.
    .filter((file) => ![home, "/tmp", "/dev/null", os.tmpdir()].some((general) => contains(file, general)));
  return [
    ...under([home], IN_HOME),
    ...under([`${home}/.config`, env.XDG_CONFIG_HOME], IN_CONFIG),
    ...under([`${home}/.local/share`, env.XDG_DATA_HOME], IN_DATA),
    ...under([env.CARGO_HOME], ["credentials", "credentials.toml"]),
    ...under(["/tmp", env.TMUX_TMPDIR], [`tmux-${process.getuid?.()}`]),
    ...named,
    ...SOCKETS,
  ];
}

/** Whether `file` is `folder` or lies in it. Both are normalised, and start from the same place. */
export function contains(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder === "/" ? folder : `${folder}/`);
}
