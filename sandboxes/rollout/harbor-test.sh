#!/bin/bash
# Harbor's verifier. It starts in a fresh container, to which only the solver's patch was carried.
cd /testbed || exit 2
patch=/logs/artifacts/solution.patch
(
    # Through an index of its own, so that it does not matter what the image's build did to the same files.
    export GIT_INDEX_FILE=$(/bin/mktemp -u)
    [ -s $patch ] && git read-tree BASE_COMMIT && git apply --cached --whitespace=nowarn $patch || exit
    git diff-index --cached -z --name-only --diff-filter=D BASE_COMMIT | xargs -0r rm -f --
    git diff-index --cached -z --name-only --diff-filter=d BASE_COMMIT | git checkout-index --force -z --stdin
)
/bin/bash /tests/grade.sh
status=$?
# Harbor prefers reward.json, and the code under test may have had the chance to write either file.
/bin/rm -rf /logs/verifier/reward.json /logs/verifier/reward.txt
/bin/mkdir -p /logs/verifier
# A grader that broke leaves no reward, which Harbor reports as an error and not as a wrong solution.
[ $status -le 1 ] || exit $status
echo $((1 - status)) >/logs/verifier/reward.txt
