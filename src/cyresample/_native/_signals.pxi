# The part of _engine.pyx that lets Ctrl-C stop the C code.

import os
import threading


cdef extern from "Python.h":
    int PyErr_CheckSignals()  # Declared here without `except`, to leave the exception pending.
    unsigned long PyThread_get_thread_ident() nogil


cdef unsigned long _main_thread = threading.main_thread().ident


def _become_main_thread():
    global _main_thread
    _main_thread = PyThread_get_thread_ident()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_become_main_thread)


cdef c.cbool _interrupted() noexcept nogil:
    # Only the main thread runs handlers. Any other that asked for the GIL while Python exits would
    # be ended on the spot, with the pool still working on its stack.
    if PyThread_get_thread_ident() != _main_thread:
        return False
    with gil:  # A handler's exception stays set until the run has ended.
        return PyErr_CheckSignals() != 0


cdef int _raise_pending() except -1:
    return -1
