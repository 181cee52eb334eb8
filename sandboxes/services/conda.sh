# Installs a server from conda-forge apart from the toolchain, so that their libraries cannot clash.
/opt/swestream/bin/python "$INPUT/install.py"
find "/opt/services/$kind/bin" \( -name 'redis-*' -o -name 'pg*' -o -name psql -o -name 'create*' -o -name 'drop*' \) \
    -exec ln -sft /usr/local/bin {} +
