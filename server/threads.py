"""How a long-lived process runs its threads."""

import gc
import sys
import threading

# Indexing threads make many short system calls, and each waits this long for the GIL.
_SWITCH_SECONDS = 0.001
# A limit on memory counts each thread's whole stack, and Linux gives twice this by default.
_STACK_BYTES = 4 * 2**20
# A collection stops every thread, and a walk or a search makes thousands of objects and no cycle.
_YOUNG_OBJECTS = 10_000


def tune_threads() -> None:
    threading.stack_size(_STACK_BYTES)
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(_YOUNG_OBJECTS)
