"""What a sandbox with a network takes from the host: its CA bundle, and its proxy and index settings."""

import os
import re
import ssl
from collections.abc import Iterable
from pathlib import Path

BUNDLE = "/run/swestream/ca.pem"
_PROXIES = ("http_proxy", "https_proxy", "no_proxy")
FORWARDED = (
    *_PROXIES,
    *(name.upper() for name in _PROXIES),
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "NPM_CONFIG_REGISTRY",
    "GOPROXY",
    "GOSUMDB",
    "GRADLE_PLUGIN_PORTAL",
    "CONDA_CHANNEL_ALIAS",
)
_BUNDLE_NAMES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "PIP_CERT",
    "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO",
    "CONDA_SSL_VERIFY",
    "MAMBA_SSL_VERIFY",
    "CARGO_HTTP_CAINFO",
)
_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "SCARF_ANALYTICS": "false",
    "NEXT_TELEMETRY_DISABLED": "1",
    "YARN_ENABLE_TELEMETRY": "0",
    "NG_CLI_ANALYTICS": "false",
}
_ADDRESS = re.compile(r"(\w+)://(?:[^/\s]*@)?([-\w.]+)(?::(\d+))?")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_SOCKS_PORT = 1080


def host_bundle() -> bytes:
    file = ssl.get_default_verify_paths().cafile
    return Path(file).read_bytes() if file else b""


def host_variables() -> dict[str, str]:
    variables = {name: os.environ[name] for name in FORWARDED if os.environ.get(name)}
    if "PIP_INDEX_URL" in variables and "UV_INDEX_URL" not in variables:
        variables.setdefault("UV_DEFAULT_INDEX", variables["PIP_INDEX_URL"])
    if ssl.get_default_verify_paths().cafile:
        variables |= dict.fromkeys(_BUNDLE_NAMES, BUNDLE)
    return {**variables, **_NO_TELEMETRY, "UV_SYSTEM_CERTS": "1"}


def named_endpoints(build_hosts: Iterable[str]) -> set[tuple[str, int]]:
    """The host and port of each mirror and proxy that the user has named, in a variable or in the settings."""
    variables = {name: value for name, value in host_variables().items() if name.lower() != "no_proxy"}
    urls = [f"http://{v}" if name.lower() in _PROXIES and "://" not in v else v for name, v in variables.items()]
    urls += [f"{scheme}://{host}" for host in build_hosts for scheme in _DEFAULT_PORTS]
    found = _ADDRESS.findall(" ".join(urls))
    endpoints = {(host, int(port or _DEFAULT_PORTS.get(scheme.lower(), _SOCKS_PORT))) for scheme, host, port in found}
    return {(host, port) for host, port in endpoints if 0 < port < 2**16}


def without_credentials(text: str) -> str:
    """Masks the credentials in URLs. Build tools print the addresses of proxies and indexes."""
    return re.sub(r"(?<=://)[^/\s@]+(?=@)", "***", text)
