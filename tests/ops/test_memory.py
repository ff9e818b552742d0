import subprocess
import sys

LEAVE_A_CYCLE = """
import gc, threading, weakref
from ops import memory

class State: ...

gc.disable()
state, freed = State(), threading.Event()
weakref.finalize(state, freed.set)
memory._TIDY_SECONDS = 0.01
memory.keep_memory_tidy()
failed_request = [state]
failed_request.append(failed_request)
del state, failed_request
print(freed.wait(60))
"""


def test_a_state_that_only_a_cycle_holds_is_freed_though_nothing_is_allocated():
    assert subprocess.check_output([sys.executable, "-c", LEAVE_A_CYCLE], text=True) == "True\n"
