import type { Change } from "./change.ts";
import { isLockfile, isManifest } from "./manifests.ts";
import type { Signal } from "./plan.ts";

export interface ChangedLines extends Pick<Change, "path" | "kind" | "test"> {
  /** Those added and those removed. */
  lines: string[];
}

const LARGE_LINES = 40;
/** Longer lines are generated, and only their start is read. */
const LINE_LENGTH = 500;

const DOCUMENT = /\.(md|markdown|rst|txt|adoc)$|(^|\/)(LICENSE|NOTICE|AUTHORS|CHANGELOG|README)$/i;
const INFRASTRUCTURE =
  /(^|\/)(\.github|\.circleci|k8s|helm|terraform|infra|deploy|migrations?|config)\/|(^|\/)(Dockerfile[^/]*|Makefile|Procfile|Jenkinsfile|\.env[^/]*|\.\w+rc(\.\w+)?|[tj]sconfig[^/]*\.json)$|(^|[./])config\.\w+$|\.(tf|ya?ml|toml|ini|conf)$/;
const INTERFACE = /\.([jt]sx|vue|svelte|astro|html?|css|s[ac]ss|less|styl|hbs|ejs|erb|pug|njk|jinja2?|twig|cshtml)$/i;
const INTERFACE_FOLDER = /(^|\/)(components|pages|views|ui|public|static)\/.*\.([cm]?[jt]s|svg|png|jpe?g|webp)$/i;
const INTERFACE_LINE = /\bdocument\.(querySelector|getElementBy|createElement|body)|\.innerHTML\b/;

const SECRET_FILE = /(^|\/)\.env(?!\.(example|sample|template))(\.|$)|\.(pem|key|p12|pfx|jks)$/;
/** Whole words only: `author`, `tokenizer` and a bare `token`, `session` or `checkout` mean other things too often. */
const TOPICS =
  "auth[nz]?|oauth2?|(un)?authenticat[a-z]+|(un)?authori[sz][a-z]+|log ?in|sign (in|up)|jwt|saml|sso|csrf|rbac|mfa|totp|" +
  "passwords?|passwd|passphrase|credentials?|secrets?|(api|private) ?keys?|(access|refresh|bearer|session) (tokens?|cookies?)|" +
  "payments?|billing|stripe|paypal|refunds?|credit card|card number|cvv|iban|(en|de)crypt[a-z]*|bcrypt|scrypt|argon2|pbkdf2|hmac|" +
  "(de)?cipher[a-z]*|pii|gdpr|ssn|date of birth|personal data";
const SENSITIVE_PATH = new RegExp(`\\b(${TOPICS}|crypto|security|permissions?|acl|privacy|user data)\\b`);
const SENSITIVE_LINE = new RegExp(`\\b(${TOPICS}|is admin|set cookie|(from|into|update|table) users)\\b`);
const COMMENT = /^\s*(\/\/|\/?\*|#\s|--\s|<!--)/;

/** What a diff shows, in a fixed order. Tests, documents and lockfiles count only as a change. */
export function signalsOf(changes: ChangedLines[]): Signal[] {
  const code = changes.filter(
    ({ path, test }) => !test && !isLockfile(path) && (isManifest(path) || !DOCUMENT.test(path)),
  );
  const shown: [Signal, boolean][] = [
    ["changed", changes.length > 0],
    ["large", code.length > 1 || code.some(isLarge)],
    ["sensitive", code.some(isSensitive)],
    ["ui", code.some(showsInInterface)],
  ];
  return shown.filter(([, holds]) => holds).map(([signal]) => signal);
}

function isLarge({ path, kind, lines }: ChangedLines): boolean {
  return kind === "added" || lines.length > LARGE_LINES || INFRASTRUCTURE.test(path) || isManifest(path);
}

function isSensitive({ path, lines }: ChangedLines): boolean {
  if (SECRET_FILE.test(path) || SENSITIVE_PATH.test(words(path))) return true;
  return lines.some((line) => !COMMENT.test(line) && SENSITIVE_LINE.test(words(line.slice(0, LINE_LENGTH))));
}

function showsInInterface({ path, lines }: ChangedLines): boolean {
  return INTERFACE.test(path) || INTERFACE_FOLDER.test(path) || lines.some((line) => INTERFACE_LINE.test(line));
}

/** `checkAPIKey`, `check_api_key` and `check-api-key` all give `check api key`. */
function words(text: string): string {
  return text.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[^A-Za-z\d]+/g, " ").toLowerCase();
}
