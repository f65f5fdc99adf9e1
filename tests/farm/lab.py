"""Simulated boards: the local pocl, behind a real sshd on the loopback address and a link that can fail."""

import contextlib
import getpass
import os
import select
import socket
import socketserver
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HEALTH_KERNEL = "kcheck_health"
PATIENCE = 120  # Seconds. Only a test that is going to fail waits so long.


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def serving(server: socketserver.BaseServer) -> Iterator[None]:
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()


@contextlib.contextmanager
def running(command: list[Any], **options: Any) -> Iterator["subprocess.Popen[Any]"]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass
class Sshd:
    folder: Path
    port: int


@contextlib.contextmanager
def sshd_in(folder: Path) -> Iterator[Sshd]:
    """It takes only the key that is made here, and its logins have `folder` for a home."""
    for key in ("host_key", "key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "known_hosts").write_text("lab " + (folder / "host_key.pub").read_text())
    port = free_port()
    # So that a board has the tests' drivers and sanitizers, and not all of this machine's.
    passed_on = ("OCL_ICD_VENDORS", "ASAN_OPTIONS", "UBSAN_OPTIONS")
    variables = " ".join(f'"{name}={os.environ[name]}"' for name in passed_on if name in os.environ)
    (folder / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {folder}/host_key
        AuthorizedKeysFile {folder}/key.pub
        AuthenticationMethods publickey
        PidFile none
        StrictModes no
        MaxStartups 200
        KexAlgorithms curve25519-sha256
        SetEnv HOME={folder} ON_BOARD=yes {variables}
    """)
    (folder / "ssh_config").write_text(f"""
        HostName 127.0.0.1
        User {getpass.getuser()}
        HostKeyAlias lab
        IdentityFile {folder}/key
        IdentityAgent none
        UserKnownHostsFile {folder}/known_hosts
    """)
    if os.getuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    with running(["/usr/sbin/sshd", "-D", "-f", folder / "sshd_config", "-E", folder / "sshd.log"]) as server:
        wait_until(lambda: server.poll() is not None or listens(port))
        assert server.poll() is None, (folder / "sshd.log").read_text()
        yield Sshd(folder, port)


@dataclass
class Launch:
    board: "Board"
    kernel: str
    items: int
    worker: int  # The number of its process.
    refused: bool = False


class LinkServer(socketserver.ThreadingTCPServer):
    daemon_threads = True


class LaunchServer(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True


class Board(contextlib.ExitStack):
    """What ails it is a file in its `ailments` folder, so that a command can reset it."""

    def __init__(self, folder: Path, sshd: Sshd, build: Path) -> None:
        super().__init__()
        self.folder = folder
        self.ailments = folder / "ailments"
        self.kernel_log = folder / "kernel.log"
        self.launches: list[Launch] = []  # Less those of health checks.
        self.on_launch: Callable[[Launch], object] = lambda launch: None
        self._sshd_port = sshd.port
        self._cuts = 0
        folder.mkdir()
        self.kernel_log.write_text("[1.0] mali: a line from before the run\n")
        link = LinkServer(("127.0.0.1", 0), lambda client, *_: self._relay(client))
        self.enter_context(serving(link))
        asked = LaunchServer(str(folder / "launches"), lambda client, *_: self._answer(client))
        self.enter_context(serving(asked))
        self.callback(self.cut_link)
        self.environment = {
            "LAUNCH_SOCKET": str(folder / "launches"),
            "POCL_CACHE_DIR": str(sshd.folder / "pocl"),
        }
        self.settings: dict[str, Any] = {
            "name": folder.name,
            "kind": "rk",
            "ssh": ["-F", str(sshd.folder / "ssh_config"), "-p", str(link.server_address[1]), folder.name],
            "folder": str(folder),
            "library": str(build / "libfarm_driver.so"),
            "environment": self.environment,
            "kernel_log": ["cat", str(self.kernel_log)],
            "reset": ["rm", "-r", str(self.ailments)],
        }

    def cut_link(self) -> None:
        self._cuts += 1

    def afflict(self, ailment: str) -> None:
        """`off` refuses connections, `frozen` leaves them unanswered, and `gpu` fails every launch."""
        self.ailments.mkdir(exist_ok=True)
        (self.ailments / ailment).touch()

    def has(self, ailment: str) -> bool:
        return (self.ailments / ailment).exists()

    def _relay(self, client: socket.socket) -> None:
        cuts = self._cuts
        with socket.create_connection(("127.0.0.1", self._sshd_port)) as server, contextlib.suppress(OSError):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                ready = select.select([client, server], [], [], 0.1)[0]
                if self.has("frozen"):
                    while self.has("frozen") and cuts == self._cuts:
                        time.sleep(0.05)
                    return
                if self.has("off") or cuts != self._cuts:
                    return
                for end in ready:
                    if not (data := end.recv(1 << 16)):
                        return
                    (server if end is client else client).sendall(data)

    def _answer(self, worker: socket.socket) -> None:
        with worker.makefile() as lines:
            kernel, items, process = lines.readline().split()
        launch = Launch(self, kernel, int(items), int(process))
        if kernel != HEALTH_KERNEL:
            self.launches.append(launch)
            self.on_launch(launch)
        with contextlib.suppress(OSError):
            worker.sendall(b"n" if launch.refused or self.has("gpu") else b"y")


def sweep(sizes: int, name: str = "rectify", **more: Any) -> dict[str, Any]:
    """A test whose variants launch 1 to `sizes` work-items. pocl compiles it once for them all."""
    return {
        "name": name,
        "code": f"kernel void {name}(global const float* x, global float* y) "
        "{ y[get_global_id(0)] = fmax(x[get_global_id(0)], 0.0f); }",
        "knobs": {"N": list(range(1, sizes + 1))},
        "global": ["N"],
        "local": [1],
        "args": [{"in": "x", "shape": ["N"]}, {"out": "y", "shape": ["N"]}],
        "reference": {"op": "relu"},
    } | more
