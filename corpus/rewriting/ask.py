"""Loads each file of a folder with the CUDA driver, and runs its kernel `k`.

usage: ask.py FOLDER [GLOB]   prints: file, result of the load, the number that the kernel wrote
"""

import ctypes as c
import os
import sys
from pathlib import Path

os.environ.update(CUDA_CACHE_DISABLE="1", CUDA_MODULE_LOADING="EAGER")
cuda = c.CDLL("libcuda.so.1")


def name(code):
    text = c.c_char_p()
    cuda.cuGetErrorName(code, c.byref(text))
    return text.value.decode()


def must(code):
    assert code == 0, name(code)


def number_from(module):
    kernel, number = c.c_void_p(), c.c_uint32()
    must(cuda.cuModuleGetFunction(c.byref(kernel), module, b"k"))
    must(cuda.cuMemsetD32_v2(out, 0, c.c_size_t(1)))
    parameters = (c.c_void_p * 1)(c.addressof(out))
    must(cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, parameters, None))
    must(cuda.cuMemcpyDtoH_v2(c.byref(number), out, c.c_size_t(4)))
    must(cuda.cuModuleUnload(module))
    return number.value


context, out = c.c_void_p(), c.c_uint64()
must(cuda.cuInit(0))
must(cuda.cuDevicePrimaryCtxRetain(c.byref(context), 0))
must(cuda.cuCtxSetCurrent(context))
must(cuda.cuMemAlloc_v2(c.byref(out), c.c_size_t(4)))
for path in sorted(Path(sys.argv[1]).glob(sys.argv[2] if sys.argv[2:] else "*")):
    module = c.c_void_p()
    code = cuda.cuModuleLoadData(c.byref(module), path.read_bytes())
    print(path.name, name(code), "" if code else number_from(module), sep="\t", flush=True)
