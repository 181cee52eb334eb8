# Installs those of $packages that Debian has. CI mostly runs on Ubuntu, where some have other names.
apt-get update -q
mapfile -t known < <(apt-cache pkgnames | grep -Fxf <(printf '%s\n' "${packages[@]}"))
((${#known[@]})) || { echo "error: Debian has none of ${packages[*]}"; exit 1; }
apt-get install -qy --no-install-recommends "${known[@]}"
apt-get clean
rm -rf /var/lib/apt/lists/*
