mkdir -p /opt/services
cp "$INPUT"/{servers.py,start.py,services.json} /opt/services
/usr/bin/python3 -I -B "$INPUT/prepare.py"
chmod -R a+rX /opt/services/{*.py,*.json,data}
printf '#!/bin/sh\nexec /usr/bin/python3 -I -S -B /opt/services/start.py "$@"\n' >/usr/local/bin/start-services
chmod a+rx /usr/local/bin/start-services
# Other programs' shells, such as mini-swe-agent's or a person's, get the servers too, once the image is finished.
echo '[ ! -e /opt/swestream/built ] || /usr/local/bin/start-services' | tee -a /etc/bash.bashrc >/etc/profile.d/with-services.sh
