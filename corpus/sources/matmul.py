"""Prints the PTX that Triton makes of a small matrix product for the compute capability given."""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def matmul(a, b, c, depth):
    rows, inner, columns = tl.arange(0, 64), tl.arange(0, 16), tl.arange(0, 16)
    total = tl.zeros((64, 16), tl.float32)
    for step in range(depth):
        left = tl.load(a + step * 1024 + rows[:, None] * 16 + inner[None, :])
        total += tl.dot(left, tl.load(b + step * 256 + inner[:, None] * 16 + columns[None, :]))
    tl.store(c + rows[:, None] * 16 + columns[None, :], tl.exp(total))


signature = {"a": "*fp16", "b": "*fp16", "c": "*fp32", "depth": "i32"}
target = GPUTarget("cuda", int(sys.argv[1]), 32)
print(triton.compile(triton.compiler.ASTSource(matmul, signature), target=target).asm["ptx"])
