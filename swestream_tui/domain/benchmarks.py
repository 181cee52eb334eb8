"""The repositories that well-known benchmarks draw their tasks from."""

from swestream_tui.domain.snapshot import Snapshot

_LISTS = {
    "swe-bench": """
        astropy/astropy django/django matplotlib/matplotlib mwaskom/seaborn pallets/flask psf/requests pydata/xarray
        pylint-dev/pylint pytest-dev/pytest scikit-learn/scikit-learn sphinx-doc/sphinx sympy/sympy
    """,
    "swe-bench-dev": """
        marshmallow-code/marshmallow pvlib/pvlib-python pydicom/pydicom pylint-dev/astroid pyvista/pyvista
        sqlfluff/sqlfluff
    """,
    "swe-bench-multilingual": """
        apache/druid apache/lucene astral-sh/ruff axios/axios babel/babel briannesbitt/carbon burntsushi/ripgrep
        caddyserver/caddy facebook/docusaurus faker-ruby/faker fastlane/fastlane fluent/fluentd fmtlib/fmt
        gin-gonic/gin gohugoio/hugo google/gson hashicorp/terraform immutable-js/immutable-js javaparser/javaparser
        jekyll/jekyll jordansissel/fpm jqlang/jq laravel/framework micropython/micropython mrdoob/three.js
        nlohmann/json nushell/nushell php-cs-fixer/php-cs-fixer phpoffice/phpspreadsheet preactjs/preact
        projectlombok/lombok prometheus/prometheus reactivex/rxjava redis/redis rubocop/rubocop sharkdp/bat
        tokio-rs/axum tokio-rs/tokio uutils/coreutils valkey-io/valkey vuejs/core
    """,
    "swe-bench-multimodal": """
        alibaba-fusion/next automattic/wp-calypso bpmn-io/bpmn-js carbon-design-system/carbon chartjs/chart.js
        diegomura/react-pdf eslint/eslint googlechrome/lighthouse grommet/grommet highlightjs/highlight.js
        markedjs/marked openlayers/openlayers prettier/prettier prismjs/prism processing/p5.js quarto-dev/quarto-cli
        scratchfoundation/scratch-gui
    """,
    "swe-bench-pro": """
        ansible/ansible element-hq/element-web flipt-io/flipt future-architect/vuls gravitational/teleport
        internetarchive/openlibrary navidrome/navidrome nodebb/nodebb protonmail/webclients qutebrowser/qutebrowser
        tutao/tutanota
    """,
    "multi-swe-bench": """
        alibaba/fastjson2 anuraghazra/github-readme-stats apache/dubbo axios/axios burntsushi/ripgrep catchorg/catch2
        clap-rs/clap cli/cli darkreader/darkreader elastic/logstash expressjs/express facebook/zstd
        fasterxml/jackson-core fasterxml/jackson-databind fasterxml/jackson-dataformat-xml fmtlib/fmt google/gson
        googlecontainertools/jib grpc/grpc-go iamkun/dayjs jqlang/jq kong/insomnia mockito/mockito mui/material-ui
        nlohmann/json nushell/nushell ponylang/ponyc rayon-rs/rayon serde-rs/serde sharkdp/bat sharkdp/fd
        simdjson/simdjson sveltejs/svelte tokio-rs/bytes tokio-rs/tokio tokio-rs/tracing vuejs/core
        yhirose/cpp-httplib zeromicro/go-zero
    """,
}
BENCHMARKS = {name: tuple(repos.split()) for name, repos in _LISTS.items()}
TEST_SETS = tuple(name for name in BENCHMARKS if name != "swe-bench-dev")
"""The ones that scores are reported on."""
_COMMON_NAMES = """
    bat bytes carbon cli core faker fd fmt framework json marked next prism requests teleport tracing
"""
"""Names that unrelated projects have too, so that the name alone does not make a repository a fork."""


def benchmark_of(repo: str, tree: Snapshot, names: tuple[str, ...] = TEST_SETS) -> str:
    """Which of these benchmarks has the repository or the one that it was forked from, or an empty string.

    A repository of another owner is taken for a fork if it has the same name. Where that name is a common one, its
    files must also mention the original by `owner/name`, as a project's manifest, links and imports do.
    """
    name = repo.lower().rpartition("/")[2]
    for benchmark in names:
        for original in BENCHMARKS[benchmark]:
            if original.endswith(f"/{name}") and (
                original == repo.lower() or name not in _COMMON_NAMES.split() or _mentions(tree, original)
            ):
                return f"{original} is in {benchmark}"
    return ""


def _mentions(tree: Snapshot, repo: str) -> bool:
    either_case = "".join(f"[{letter}{letter.upper()}]" for letter in repo)
    return bool(tree.search(f"(^|[^[:alnum:]_-]){either_case}([^[:alnum:]_-]|$)"))
