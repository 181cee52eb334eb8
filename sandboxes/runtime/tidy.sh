# Ends a task's layer. It leaves `git status` clean, so that a solver's diff holds only their work, and lets any user work.
# By this list the grader tells what a solution added from what the build made.
git ls-files -z --others >/opt/swestream/built
mkdir -p .git/info
git ls-files -z --others --directory --exclude-standard | sed -z 's|[][*?\\ ]|\\&|g; s|^|/|' | tr '\0' '\n' >/tmp/exclude
cat /tmp/exclude >>.git/info/exclude
chmod -R a+rwX /testbed
chmod a+rx /root
git update-index -q --refresh || true
