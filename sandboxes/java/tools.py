"""Running Maven, Gradle and the JDK's own programs."""

import hashlib
import json
import os
import re
import shutil
import ssl
import struct
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import console

HERE = Path(__file__).parent
LOCAL = Path("/root/.m2/repository")
STATE = Path("/opt/swestream/java")
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xshare:auto"]
"""These JVMs live for seconds, too short for the optimising compiler to pay."""


def job():
    return json.loads((HERE / "job.json").read_text())


def scratch():
    return Path(tempfile.mkdtemp())


def go_online():
    """Java ignores the usual variables. The trust store lies in /tmp, which no image keeps."""
    options = []
    if bundle := os.environ.get("SSL_CERT_FILE"):
        store = scratch() / "trust.jks"
        store.write_bytes(trust_store(Path(bundle).read_text(errors="replace")))
        options += [f"-Djavax.net.ssl.trustStore={store}", "-Djavax.net.ssl.trustStoreType=JKS"]
    for scheme in ("http", "https"):
        proxy = urlsplit(variable(f"{scheme}_proxy"))
        if proxy.hostname:
            options += [f"-D{scheme}.proxyHost={proxy.hostname}", f"-D{scheme}.proxyPort={proxy.port or 80}"]
            options.append("-Daether.connector.http.useSystemProperties=true")
    if direct := re.findall(r"[^,\s]+", variable("no_proxy")):
        options.append("-Dhttp.nonProxyHosts=" + "|".join(re.sub(r"^\.", "*.", host) for host in direct))
    if options:
        os.environ["JAVA_TOOL_OPTIONS"] = " ".join(options)


def variable(name):
    return os.environ.get(name) or os.environ.get(name.upper(), "")


def trust_store(bundle):
    """A PEM bundle as a JKS file. keytool would take a JVM's start for each certificate."""
    blocks = re.findall(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", bundle, re.DOTALL)
    body = struct.pack(">III", 0xFEEDFEED, 2, len(blocks))
    for number, der in enumerate(map(ssl.PEM_cert_to_DER_cert, blocks)):
        body += struct.pack(">IH6sQH5sI", 2, 6, b"%06d" % number, 0, 5, b"X.509", len(der)) + der
    return body + hashlib.sha1("changeit".encode("utf-16-be") + b"Mighty Aphrodite" + body).digest()


def javac(arguments, **options):
    listing = scratch() / "arguments"
    quoted = (argument.replace("\\", "\\\\").replace('"', '\\"') for argument in arguments if argument[:2] != "-J")
    listing.write_text("".join(f'"{argument}"\n' for argument in quoted))
    own = [argument for argument in arguments if argument[:2] == "-J"]
    shared = [f"-XX:SharedArchiveFile={archive}" for archive in STATE.glob("javac.jsa")]
    command = ["javac", *(f"-J{flag}" for flag in QUICK + shared), *own, f"@{listing}"]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", **options)


def maven_home():
    return Path(shutil.which("mvn")).resolve().parent.parent


def install_trimmer(*options):
    """In Maven's own folder, so that it also serves whoever runs `mvn test` in the image."""
    jar = maven_home() / "lib/ext/swestream.jar"
    if not jar.exists():
        classes = scratch()
        libraries = ":".join(map(str, maven_home().glob("lib/*.jar")))
        done = javac([*options, "-cp", libraries, "-d", str(classes), str(HERE / "Trimmer.java")])
        if done.returncode:
            raise SystemExit(done.stdout)
        (classes / "META-INF/plexus").mkdir(parents=True)
        shutil.copy(HERE / "components.xml", classes / "META-INF/plexus")
        jar.parent.mkdir(exist_ok=True)
        shutil.move(shutil.make_archive(str(scratch() / "jar"), "zip", classes), jar)


def maven(folder, arguments, modules=()):
    install_trimmer()
    options = ["--projects", ",".join(modules), "--also-make"] if set(modules) - {"."} else []
    quiet = "-Dorg.slf4j.simpleLogger.log.org.apache.maven.cli.transfer.Slf4jMavenTransferListener=warn"
    env = {**os.environ, "MAVEN_OPTS": " ".join([*QUICK, quiet, os.environ.get("MAVEN_OPTS", "")])}
    # A download's time is mostly waiting, and Maven would fetch one POM at a time.
    options += ["-Daether.dependencyCollector.impl=bf", "-Daether.dependencyCollector.bf.threads=16"]
    options += ["-Dmaven.artifact.threads=16"]
    # Maven would wait half an hour for a download that has stalled. Versions before 3.9 read the first name.
    options += ["-Dmaven.wagon.rto=120000", "-Daether.connector.requestTimeout=120000"]
    options += ["-Dscan=false"]  # A project may ask for a build scan, which would publish facts about this machine.
    return subprocess.run(["mvn", "--batch-mode", *options, *arguments], cwd=folder, env=env).returncode


def gradle(folder, arguments, modules=()):
    options = " ".join([*QUICK, "-Xmx1g"])
    command = ["gradle", "--no-daemon", "--no-scan", "--console=plain", "--no-build-cache"]
    command += [f"-Dorg.gradle.jvmargs={options}"]
    command += ["-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.unsafe.configuration-cache=false"]
    command += ["--init-script", str(HERE / "describe.gradle"), f"-Dswestream.modules={':'.join(modules)}"]
    command += [f"-Dorg.gradle.internal.plugins.portal.url.override={portal}"] if (portal := plugin_portal()) else []
    status, text = console.run([*command, *arguments], cwd=folder, env={**os.environ, "GRADLE_OPTS": options})
    if status and (plugin := re.search(r"Plugin \[id: '([^']+)', version: '([^']+)'.*was not found", text)):
        raise SystemExit(
            f"error: the Gradle plug-in {plugin[1]} {plugin[2]} is not on Maven Central, and Gradle's plug-in portal"
            " did not supply it. If the portal cannot be reached from here, set GRADLE_PLUGIN_PORTAL to a mirror."
        )
    return status


def plugin_portal():
    """The user's mirror, if any. It is remembered, since Gradle finds a download by the address that it came from."""
    saved = STATE / "plugin-portal"
    if given := os.environ.get("GRADLE_PLUGIN_PORTAL"):
        saved.write_text(re.sub(r"(?<=://)[^/@]*@", "", given))
    return saved.read_text() if saved.exists() else ""
