"""Forks before the device is used, unloads a library of kernels, and is interrupted."""

import _ctypes
import ctypes
import multiprocessing
import os
import shutil
import signal
import threading

import torch


def load_and_launch(name):
    library = ctypes.CDLL(shutil.copy("doubler/libkernels.so", f"./{name}.so"))
    x = torch.ones(8, device="npu")
    library.launch_twice(*[ctypes.c_void_p(x.data_ptr())] * 2, 8, torch.npu.current_stream())
    _ctypes.dlclose(library._handle)
    print(name, x.sum().item(), flush=True)


child = multiprocessing.get_context("fork").Process(target=load_and_launch, args=["child"])
child.start()
child.join()
load_and_launch("first")

import doubler  # noqa: E402

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
try:
    threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
    while True:
        doubler._C.four_times(torch.ones(1024, device="npu"))
except KeyboardInterrupt:
    load_and_launch("after")
