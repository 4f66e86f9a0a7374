"""The files that exist to hold credentials, known by their paths. No snapshot includes them."""

import re
from collections.abc import Iterable

HOLDS_CREDENTIALS = "holds credentials"

_SETTINGS = r"\.(?:json|ya?ml|toml|ini|cfg|conf|properties|xml|txt|csv|env)"
_ANY_STAGE = r"(?:\.[\w-]+)?"  # as in secrets.production.yaml
_NAMES = (
    r"\.env(?:[._-].*)?|.*\.env|\.envrc|\.flaskenv|\.dev\.vars|\.secrets?",
    r"[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf|\.htpasswd|\.git-credentials|\.s3cfg|\.boto|\.dockercfg",
    r"\.terraformrc|\.vault[-_](?:token|pass\w*)(?:\.txt)?|kubeconfig(?:\.ya?ml)?|.*\.kubeconfig",
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab)",
    r"terraform\.tfvars(?:\.json)?|.*secrets?(?:\.auto)?\.tfvars|.*\.tfstate(?:\.backup)?",
    rf"credentials|\.?(?:credentials|secrets){_ANY_STAGE}{_SETTINGS}|client_secrets?(?:_.*)?\.json",
)
_ENDINGS = ("/.docker/config.json", "/.kube/config", "/.composer/auth.json")
# A copy that shows which settings there are, without their values.
_TEMPLATE = r"(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema)\b"
# A Helm chart's template, or the translations for a page about secrets.
_ABOUT_CREDENTIALS = r"/templates/.*\.ya?ml$|/(?:locales?|i18n|translations)/.*\.(?:json|ya?ml)$"
# Files of these kinds are searched whatever their names. Most paths end so, and are spared the patterns.
_CODE = (".py", ".js", ".ts", ".tsx", ".go", ".rs", ".java", ".c", ".h", ".cpp", ".hpp", ".cs", ".rb", ".md")


def credential_files(paths: Iterable[str]) -> list[str]:
    """Return the paths whose names say that they hold credentials. Templates and code do not."""
    is_listed = re.compile("|".join(_NAMES)).fullmatch
    found = []
    for path in paths:
        if path.endswith(_CODE):
            continue
        lowered = f"/{path.lower()}"
        name = lowered.rpartition("/")[2]
        if is_listed(name) or lowered.endswith(_ENDINGS):
            is_harmless = re.search(_TEMPLATE, name) or re.search(_ABOUT_CREDENTIALS, lowered)
            if not is_harmless:
                found.append(path)
    return found
