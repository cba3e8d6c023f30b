"""The engine's process: starting as the only one for its settings, taking connections, and ending."""

import gc
import hmac
import marshal
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from contextvars import copy_context
from typing import NoReturn

from indexer.api.engine import Engine
from kartoteka import ipc
from kartoteka.front.link import DECLINED, ELSEWHERE, HEARTBEAT, HEARTBEAT_SECONDS, SECRET, Link
from kartoteka.front.register import Entry, Register, own_prefix
from kartoteka.system import is_short_of_descriptors
from server.call import open_project
from server.console import current
from server.daemon.client import Client, Intent
from server.daemon.logs import Router
from server.daemon.work import Conversation, import_mcp, run_command
from server.log import log, log_through
from server.mcp.stopping import save_and_close
from server.settings import Settings
from server.stderr import log_strays
from server.threads import tune_threads

IDLE_SECONDS = 600.0
# A script that searches in each of a hundred folders must not leave a hundred engines.
MOST_ENGINES = 8

_TICK_SECONDS = 1.0
_FIRST_CLIENT_SECONDS = 10.0
_TWIN_SECONDS = 10.0  # for another process that is becoming this very engine
_GREETING_SECONDS = 10.0
_UPGRADE_SECONDS = 10.0  # between looks at the installation, while there is no client
_SECRET_BYTES = 32


def main() -> None:
    """Takes the first front's hello on stdin, and replies with one line."""
    gc.disable()  # imports make no garbage worth collecting
    tune_threads()
    prefix, hello = marshal.loads(sys.stdin.buffer.read())
    replies = os.dup(1)
    os.dup2(2, 1)
    context = copy_context()
    context.run(current.set, client := Client(hello))
    intent, resident = context.run(client.intent), None
    try:
        resident = intent and _become(Register(), prefix, intent)
    except Exception:  # the front meets the same fault when it opens the project, and reports it
        intent = None
    with suppress(OSError):
        os.write(replies, (ELSEWHERE + intent.key.encode() if intent else DECLINED) + b"\n")
    os.close(replies)
    if resident:
        gc.freeze()
        gc.enable()
        resident.run()
    os._exit(0)


def _become(register: Register, prefix: str, intent: Intent) -> "Resident | None":
    """None if that engine is running."""
    register.lock(prefix + intent.key, _TWIN_SECONDS)
    twins = [each for each in register.entries("") if each.name.startswith(prefix) and each.key == intent.key]
    if twins:
        return None
    while not register.lock(name := prefix + os.urandom(4).hex()):
        pass
    try:
        listener, address = ipc.listen(register.socket_path(name))
        roots = list(map(str, intent.place.settings.places))
        secrets = [os.urandom(_SECRET_BYTES), os.urandom(_SECRET_BYTES)]
        entry = Entry(name, os.getpid(), intent.key, roots, address, secrets)
        resident = Resident(register, entry, socket.socket(fileno=listener.detach()), intent.place.settings)
        register.publish(entry)
    except Exception:
        register.remove(name)
        raise
    register.unlock(prefix + intent.key)
    return resident


class Resident:
    def __init__(self, register: Register, entry: Entry, listener: socket.socket, settings: Settings) -> None:
        self._register, self._entry, self._listener = register, entry, listener
        self._installation, self._checked_at = own_prefix(), time.monotonic()
        self._lock = threading.Lock()  # guards the clients, and the decision to end
        self._clients: dict[Link, Client] = {}
        self._conversations: set[Conversation] = set()
        self._greeting = 0  # connections that are no clients yet
        self._is_ending = self._has_served = False
        self._idle_seconds: float | None = None  # if a client has named them
        self._ends_at = time.monotonic() + _FIRST_CLIENT_SECONDS
        log_through(Router(lambda: list(self._clients.values()), settings.log_file))
        log_strays(log)
        self._engine: Engine = open_project(settings, watch=True, lazy=True)

    def run(self) -> NoReturn:
        signal.signal(signal.SIGTERM, lambda *_: self._register.remove(self._entry.name))
        self._listener.settimeout(_TICK_SECONDS)
        try:
            while self._is_needed():
                self._take_connection()
        except BaseException:
            log.exception("The engine failed.")
        finally:
            self._end()

    def _take_connection(self) -> None:
        try:
            connection, _ = self._listener.accept()
        except TimeoutError:
            # An editor that comes later should not wait a second for this.
            if not self._clients and "fastmcp" not in sys.modules:
                threading.Thread(target=import_mcp, daemon=True).start()
            return
        except OSError:  # out of descriptors; its front waits
            time.sleep(_TICK_SECONDS / 10)
            return
        with self._lock:
            self._greeting += 1
        threading.Thread(target=self._attend, args=[connection], daemon=True).start()

    def _is_needed(self) -> bool:
        if not self._register.lists(self._entry):
            return False
        with self._lock:
            if self._clients or self._greeting:
                return True
        if (now := time.monotonic()) >= self._ends_at or not any(map(os.path.isdir, self._entry.roots)):
            return False
        if self._idle_seconds is None and self._register.used_after(self._entry) >= MOST_ENGINES:
            return False
        if now - self._checked_at < _UPGRADE_SECONDS:
            return True
        self._checked_at = now
        with suppress(OSError):
            return own_prefix() == self._installation
        return False

    def _attend(self, connection: socket.socket) -> None:
        link, gone = Link(ipc.without_delay(connection)), threading.Event()
        try:
            with suppress(OSError):
                if admitted := self._greet(link, gone):
                    self._serve(link, *admitted)
        except Exception:
            log.exception("A connection failed.")
        finally:
            with self._lock:
                if self._clients.pop(link, None):
                    seconds = IDLE_SECONDS if self._idle_seconds is None else self._idle_seconds
                    self._ends_at = time.monotonic() + seconds
                    self._register.mark_used(self._entry)
            gone.set()
            link.shut()  # it closes with its last thread, so that none uses a descriptor that was reused

    def _greet(self, link: Link, gone: threading.Event) -> tuple[Client, Intent] | None:
        try:
            link.socket.settimeout(_GREETING_SECONDS)
            theirs, ours = self._entry.secrets
            if not hmac.compare_digest(link.receive(_SECRET_BYTES)[1], theirs):
                return None
            link.send(SECRET, ours)
            threading.Thread(target=_beat, args=[link, gone], daemon=True).start()
            current.set(client := Client(link.receive()[1]))
            link.socket.settimeout(None)
            if (intent := client.intent()) is None:
                link.send(DECLINED)
            elif intent.key != self._entry.key:
                link.send(ELSEWHERE, intent.key.encode())
            elif is_short_of_descriptors(link.socket.fileno()):  # the rest are for reading the project
                link.send(DECLINED)
            else:
                with self._lock:
                    if self._is_ending:
                        return None
                    self._clients[link] = client
                if (seconds := intent.place.settings.idle_timeout) is not None:
                    self._idle_seconds = seconds
                return client, intent
            return None
        finally:
            with self._lock:
                self._greeting -= 1

    def _serve(self, link: Link, client: Client, intent: Intent) -> None:
        is_first, self._has_served = not self._has_served, True
        if intent.context.info_name != "serve":
            # A container or sandbox may end with its only command, and take this process with it.
            run_command(self._engine, link, client, intent, then_save=is_first)
            return
        self._conversations.add(
            conversation := Conversation(self._engine, link, client, intent.place.settings)
        )
        try:
            conversation.run()
        finally:
            self._conversations.discard(conversation)
            del conversation
            gc.collect()

    def _end(self) -> NoReturn:
        """Links are cut first, so that no front takes a cancelled call's error for its answer."""
        try:
            self._register.remove(self._entry.name)
            self._listener.close()
            with self._lock:
                self._is_ending = True
            for link in list(self._clients):
                link.shut()
            for conversation in list(self._conversations):
                conversation.service.cancel_calls()
            save_and_close(self._engine)
        finally:
            os._exit(0)


def _beat(link: Link, gone: threading.Event) -> None:
    with suppress(OSError):
        while not gone.wait(HEARTBEAT_SECONDS):
            link.send(HEARTBEAT)
