# Removes every pip and setuptools, with the packages that they bundle. uv installs, and a later layer adds an older
# setuptools.
packages=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
rm -rf "${packages:?}"/* /opt/toolchain/bin/{pip*,wheel} /opt/swestream/bin/pip*
rm -rf /opt/swestream/lib/python3*/site-packages/{pip,setuptools,pkg_resources,_distutils_hack,distutils-precedence}*
find /opt /usr -xdev \( -name 'pip-*.whl' -o -name 'setuptools-*.whl' \) -delete
