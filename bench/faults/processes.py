"""The processes that the run starts, and the harm that it does to them. It touches no others."""

import asyncio
import multiprocessing
import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import httpx
import psutil

SERVER = "bench.faults.server"
forks = multiprocessing.get_context("forkserver")


def _serve(listening: socket.socket) -> None:
    import_module(SERVER).serve(listening)  # the fork server has it loaded; the run itself never does


def limit_files(pids: list[int], size: int | str, owner: str | None = None) -> None:
    """Writes past this offset fail, in any file: a full disk for these processes alone."""
    commands = [["prlimit", f"--pid={pid}", f"--fsize={size}:"] for pid in pids]
    for setting in [subprocess.Popen(c, user=owner, stderr=subprocess.DEVNULL) for c in commands]:
        setting.wait()  # a process may have ended meanwhile; the run checks that the limit is felt


class Replica:
    """Its port outlives it, so requests wait there for the next process."""

    def __init__(self) -> None:
        self.listening = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.url = f"http://127.0.0.1:{self.listening.getsockname()[1]}"

    def start(self) -> None:
        self.process = forks.Process(target=_serve, args=[self.listening], daemon=True)
        self.process.start()

    async def ready(self, http: httpx.AsyncClient) -> None:
        while self.process.is_alive():
            with suppress(httpx.TransportError):
                await http.get(f"{self.url}/embed.js", timeout=2)
                return
        raise RuntimeError(f"A server ended by itself, with {self.process.exitcode}.")

    def kill(self) -> None:
        if not self.process.is_alive():
            raise RuntimeError(f"A server ended by itself, with {self.process.exitcode}.")
        self.process.kill()

    async def replace(self, http: httpx.AsyncClient) -> None:
        await asyncio.to_thread(self.process.join)
        await asyncio.to_thread(self.start)
        await self.ready(http)

    async def freeze(self, seconds: float) -> None:
        os.kill(self.process.pid, signal.SIGSTOP)
        await asyncio.sleep(seconds)
        os.kill(self.process.pid, signal.SIGCONT)

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self.listening.close()


def postgres_programs() -> Path | None:
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


class Cluster:
    """A throwaway PostgreSQL, on a socket in the run's folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.programs = folder, postgres_programs()
        if self.programs is None:
            raise SystemExit("PostgreSQL's server programs are not installed.")
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(folder, self.user)
        self.url = f"postgresql://postgres@/postgres?host={folder}"
        self._run("initdb", "-D", "data", "-U", "postgres", "--auth=trust", "-E", "UTF8", "--no-sync").wait()

    def _run(self, program: str, *arguments: str) -> subprocess.Popen:
        with open(self.folder / "postgres.log", "ab") as log:
            command = [self.programs / program, *arguments]
            return subprocess.Popen(command, user=self.user, cwd=self.folder, stdout=log, stderr=log)

    def start(self) -> None:
        # The operating system keeps running, so fsync would only cost time.
        options = ("-k", str(self.folder), "-c", "listen_addresses=", "-c", "fsync=off")
        self.process = self._run("postgres", "-D", "data", *options)
        while self._run("pg_isready", "-q", "-h", str(self.folder), "-U", "postgres").wait():
            if self.process.poll() is not None:
                raise RuntimeError(f"PostgreSQL did not start. See {self.folder / 'postgres.log'}.")

    def crash(self) -> None:
        """With no checkpoint, so that the next start has to recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def pids(self) -> list[int]:
        return [self.process.pid, *(child.pid for child in psutil.Process(self.process.pid).children())]
