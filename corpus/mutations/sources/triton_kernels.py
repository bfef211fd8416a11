"""Writes the PTX that Triton makes of some small kernels into the folder given."""

import pathlib
import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def softmax(source, result, count):
    columns = tl.arange(0, 128)
    row = tl.load(source + columns, mask=columns < count, other=-float("inf")).to(tl.float32)
    powers = tl.exp(row - tl.max(row))
    tl.store(result + columns, (powers / tl.sum(powers)).to(tl.bfloat16), mask=columns < count)


@triton.jit
def scan(source, result, count):
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    sums = tl.cumsum(tl.load(source + at, eviction_policy="evict_last").to(tl.int64))
    tl.atomic_max(result + at % count, sums, sem="relaxed")


@triton.jit
def quantise(source, result, count):
    at = tl.arange(0, 512)
    values = tl.load(source + at) * tl.rsqrt(count.to(tl.float32))
    tl.store(result + at, tl.clamp(values, -448.0, 448.0).to(tl.float8e4nv))


@triton.jit
def product(source, result, count):
    rows, inner = tl.arange(0, 64), tl.arange(0, 16)
    left = tl.load(source + rows[:, None] * 16 + inner[None, :])
    right = tl.load(source + count + inner[:, None] * 16 + inner[None, :])
    tl.store(result + rows[:, None] * 16 + inner[None, :], tl.dot(left, right))


@triton.jit
def tiles(source, result, count):
    described = tl.make_tensor_descriptor(source, [count, 64], [64, 1], [8, 16])
    tile = described.load([0, 16])
    described.store([8, 0], tile + tl.load(result))


# The kernel, the compute capability, and what `source` and `result` point at.
BUILDS = [
    (softmax, 80, "fp16", "bf16"),
    (scan, 90, "i8", "i64"),
    (quantise, 120, "fp32", "fp8e4nv"),
    (product, 80, "fp16", "fp32"),
    (product, 90, "bf16", "fp32"),
    (product, 100, "fp16", "fp32"),
    (tiles, 90, "fp32", "fp32"),
]

for kernel, capability, source_type, result_type in BUILDS:
    signature = {"source": f"*{source_type}", "result": f"*{result_type}", "count": "i32"}
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(signature))}
    compiled = triton.compile(
        triton.compiler.ASTSource(kernel, signature, attrs=aligned),
        target=GPUTarget("cuda", capability, 32),
    )
    name = f"triton-{kernel.__name__}-sm_{capability}.ptx"
    (pathlib.Path(sys.argv[1]) / name).write_text(compiled.asm["ptx"])
