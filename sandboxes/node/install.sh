# Functions that install the project in the current folder, as of $day if that is set.
registry=$(npm config get registry)
registry=${registry%/}
export CI=true HUSKY=0 npm_config_cache=/tmp/npm npm_config_nodedir=/opt/toolchain
export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false npm_config_loglevel=error
# Tests that need a browser get Debian's.
export PUPPETEER_SKIP_DOWNLOAD=true PUPPETEER_SKIP_CHROMIUM_DOWNLOAD=true PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD=1
export CYPRESS_INSTALL_BINARY=0 CHROMEDRIVER_SKIP_DOWNLOAD=true
# Lock files name git packages by SSH, for which a build has neither a key nor a program.
export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=url.https://.insteadOf GIT_CONFIG_VALUE_0=ssh://git@
export GIT_CONFIG_KEY_1=url.https://github.com/.insteadOf GIT_CONFIG_VALUE_1=git@github.com:

with_npm() {
    local tries
    for ((tries = 0; ; tries++)); do
        npm install --no-save ${day:+--before "$day"} "$@" 2>&1 | tee /tmp/npm.log && return
        # A range may need a release from later in the quarter.
        ((tries < ${later:-0})) && grep -qE 'ETARGET|ENOVERSIONS' /tmp/npm.log || return
        day=$(date -d "$day + 14 days" +%F)
    done
}

with_yarn() {
    YARN_REGISTRY=$registry yarn install --pure-lockfile --non-interactive --no-progress --ignore-engines \
        --cache-folder /tmp/yarn "$@"
}

with_berry() {
    YARN_NPM_REGISTRY_SERVER=$registry YARN_NODE_LINKER=node-modules YARN_ENABLE_IMMUTABLE_INSTALLS=false \
        YARN_ENABLE_TELEMETRY=false YARN_GLOBAL_FOLDER=/tmp/yarn YARN_ENABLE_GLOBAL_CACHE=true \
        YARN_ENABLE_HARDENED_MODE=false yarn install "$@"
}

with_pnpm() {
    pnpm install --no-frozen-lockfile --store-dir /tmp/pnpm --reporter append-only --config.cache-dir=/tmp/pnpm-cache \
        --config.engine-strict=false --config.strict-peer-dependencies=false --config.strict-dep-builds=false \
        --config.allow-unused-patches=true --config.allow-non-applied-patches=true "$@"
}

# Runs the install scripts of the installed packages whose names match, each by itself, so that one that fails stops no other.
run_scripts() {
    local manifest step
    find . -regextype egrep -regex ".*/node_modules/$1/package.json" -print0 |
        { xargs -0r grep -lE '"(post)?install" *:' || true; } | while read -r manifest; do
        # Such a package has its program already, and its script may replace a file that pnpm's links expect.
        if grep -q '"optionalDependencies"' "$manifest"; then continue; fi
        # npm runs the steps before and after a script too, but only if the script itself is there.
        if grep -q '"install" *:' "$manifest"; then step=install; else step=postinstall; fi
        (cd "${manifest%/*}" && timeout 300 npm run --if-present $step </dev/null) || echo "left out: the script of $manifest"
    done
}

# Lays out the manifests in /opt/project. A lock file's tarballs come from the registry that the host uses.
lay_out() {
    mkdir /opt/project
    cd /opt/project
    cp -r "$INPUT/project/." .
    find . -maxdepth 1 -name '*lock*' -exec sed -i "s|@REGISTRY@|$registry|" {} +
}

# Points the links between workspaces at the repository, and writes the script that links the repository here.
link_up() {
    local link target folder
    find "$PWD" -type l -print0 | while IFS= read -rd '' link; do
        target=$(readlink -m "$link")
        if [[ $target == /opt/project* && $target != */node_modules/* ]]; then
            ln -sfn "$root${target#/opt/project}" "$link"
        fi
    done
    mkdir -p node_modules
    # Tests may import the project by its name.
    if [[ $name && ! -e node_modules/$name && ! -L node_modules/$name ]]; then
        mkdir -p "$(dirname "node_modules/$name")"
        ln -s "$root" "node_modules/$name"
    fi
    find . -name node_modules -prune -printf '%P\n' | while read -r folder; do
        printf 'if [ -d %q ]; then rm -rf %q; ln -s %q %q; fi\n' \
            "$(dirname "$root/$folder")" "$root/$folder" "$PWD/$folder" "$root/$folder"
    done >link.sh
}
