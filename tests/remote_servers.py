"""Real servers on loopback: SeaweedFS for S3, AsyncSSH for SFTP, and WsgiDAV."""

import asyncio
import json
import os
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

PASSWORD = "open-sesame-42"


@contextmanager
def seaweed(folder):
    import s3fs

    identity = {"name": "ci", "credentials": [{"accessKey": "ci", "secretKey": PASSWORD}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    with ExitStack() as held:  # all at once, or two might get the same
        ports = {name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in names}
    flags = [
        "-s3",
        "-master.peers=none",
        f"-s3.config={folder}/s3.json",
        "-s3.port.iceberg=0",
        "-master.volumeSizeLimitMB=16",
    ]
    flags += [
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        f"-dir={folder}",
        "-master.telemetry=false",
        "-volume.max=50",
        "-volume.minFreeSpace=0",
    ]
    with (folder / "log").open("w") as log:
        command = ["weed", "server", *flags, *(f"-{name}={port}" for name, port in ports.items())]
        one_volume = {"WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}  # it would pause between several
        process = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder, env=os.environ | one_volume)
    try:
        url = f"http://127.0.0.1:{ports['s3.port']}"
        # Soon after its start, SeaweedFS reconnects to itself and fails the writes that are under way.
        patient = {"retries": {"max_attempts": 3}, "read_timeout": 90}
        files = s3fs.S3FileSystem(
            key="ci", secret=PASSWORD, endpoint_url=url, config_kwargs=patient, use_listings_cache=False
        )
        files.retries, deadline = 1, time.monotonic() + 90
        while True:
            try:
                files.makedirs("team", exist_ok=True)
                files.pipe_file("team/ready", b"yes")
                break
            except Exception:
                assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()[-2000:]
                time.sleep(0.2)
        yield SimpleNamespace(url=url, files=files)
    finally:
        process.kill()
        process.wait()


@contextmanager
def sftp(folder, known_hosts):
    import asyncssh

    class Server(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            return (username, password) == ("ci", PASSWORD)

    async def listen():
        def files(channel):
            return asyncssh.SFTPServer(channel, chroot=bytes(folder))

        return await asyncssh.create_server(Server, "127.0.0.1", 0, server_host_keys=[key], sftp_factory=files)

    key, loop = asyncssh.generate_private_key("ssh-ed25519"), asyncio.new_event_loop()
    server = loop.run_until_complete(listen())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    known_hosts.parent.mkdir(exist_ok=True)
    known_hosts.write_text(f"[127.0.0.1]:{server.get_port()} {key.export_public_key().decode()}")
    try:
        yield f"sftp://ci:{PASSWORD}@127.0.0.1:{server.get_port()}"
    finally:
        loop.call_soon_threadsafe(server.close)


@contextmanager
def webdav(folder):
    from cheroot import wsgi
    from wsgidav.wsgidav_app import WsgiDAVApp

    users = {"user_mapping": {"*": {name: {"password": PASSWORD} for name in ("ci", "other")}}}
    login = {"accept_basic": True, "accept_digest": False, "default_to_digest": False}
    app = WsgiDAVApp(
        {"provider_mapping": {"/": str(folder)}, "simple_dc": users, "http_authenticator": login, "verbose": 0}
    )
    server = wsgi.Server(("127.0.0.1", 0), app, shutdown_timeout=0)
    server.prepare()
    threading.Thread(target=server.serve, daemon=True).start()
    try:
        yield f"webdav+http://ci:{PASSWORD}@127.0.0.1:{server.bind_addr[1]}"
    finally:
        server.stop()
