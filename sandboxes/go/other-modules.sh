# Downloads what each go.mod in $INPUT requires. These modules only widen the guard, so one that fails is done without.
export GOSUMDB=off GOFLAGS=-mod=mod
for manifest in "$INPUT"/*.mod; do
    cd "$(mktemp -d)"
    cp "$manifest" go.mod
    go mod download && go list -m -e all >/dev/null || true
done
