# Adds each line of wanted.txt as of $day. One that cannot be had is left out, since the tests may do without it.
cd "$INPUT"
while read -r line; do
    uv pip install --python /opt/toolchain/bin/python --no-cache --no-progress --compile-bytecode \
        --exclude-newer "${day}T00:00:00Z" --excludes project.txt "$line" || echo "left out: $line"
done <wanted.txt
