"""When glibc hands freed memory back to the system. With another C library these do nothing."""

import ctypes
import gc
import platform

_GLIBC = platform.libc_ver()[0] == "glibc"


def keep_freed_memory() -> None:
    """Or large blocks would go back at every step, only to be faulted in again at the next."""
    if _GLIBC:
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**30)
        libc.mallopt(mmap_threshold, 2**25)


def free_memory() -> None:
    """Between stages whose blocks differ, so that one's memory does not add to the next one's."""
    gc.collect()
    if _GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
