"""What a sandbox with a network takes from the host: its CA bundle, and its proxy and index settings."""

import os
import re
import ssl
from pathlib import Path

BUNDLE = "/run/swestream/ca.pem"
_PROXIES = ("http_proxy", "https_proxy", "no_proxy")
_FORWARDED = (
    *_PROXIES,
    *(name.upper() for name in _PROXIES),
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "NPM_CONFIG_REGISTRY",
    "GOPROXY",
    "GOSUMDB",
    "CONDA_CHANNEL_ALIAS",
)
_BUNDLE_NAMES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "PIP_CERT",
    "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO",
)
_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "SCARF_ANALYTICS": "false",
    "NEXT_TELEMETRY_DISABLED": "1",
    "YARN_ENABLE_TELEMETRY": "0",
    "NG_CLI_ANALYTICS": "false",
}


def host_bundle() -> bytes:
    file = ssl.get_default_verify_paths().cafile
    return Path(file).read_bytes() if file else b""


def host_variables() -> dict[str, str]:
    variables = {name: os.environ[name] for name in _FORWARDED if os.environ.get(name)}
    if "PIP_INDEX_URL" in variables and "UV_INDEX_URL" not in variables:
        variables.setdefault("UV_DEFAULT_INDEX", variables["PIP_INDEX_URL"])
    if ssl.get_default_verify_paths().cafile:
        variables |= dict.fromkeys(_BUNDLE_NAMES, BUNDLE)
    return {**variables, **_NO_TELEMETRY, "UV_SYSTEM_CERTS": "1"}


def without_credentials(text: str) -> str:
    """Masks the credentials in URLs. Build tools print the addresses of proxies and indexes."""
    return re.sub(r"(?<=://)[^/\s@]+(?=@)", "***", text)
