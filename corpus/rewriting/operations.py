"""Runs many kinds of operation on the GPU, and prints a hash of each result.

usage: operations.py FOLDER

The last line counts the libraries of PyTorch and NVIDIA's wheels that are mapped from FOLDER, and
names those that are mapped from anywhere else.
"""

import hashlib
import os
import re
import sys
import tempfile

os.environ.update(CUBLAS_WORKSPACE_CONFIG=":4096:8", NCCL_SOCKET_IFNAME="lo")
import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel

torch.use_deterministic_algorithms(True, warn_only=True)
HALF, BF16, FLOAT, DOUBLE = torch.float16, torch.bfloat16, torch.float32, torch.float64


def random(*shape, dtype=FLOAT):
    return torch.randn(*shape).to("cuda", dtype)


def digest(result):
    if isinstance(result, torch.Tensor):
        dense = result.detach().to_dense().resolve_conj().cpu().contiguous().reshape(-1)
        return hashlib.sha256(dense.view(torch.uint8).numpy()).hexdigest()[:16]
    return hashlib.sha256("".join(map(digest, result)).encode()).hexdigest()[:16]


def with_gradients(layer, x):
    layer = layer.to("cuda", x.dtype)
    y = layer(x.requires_grad_())
    y = y[0] if isinstance(y, tuple) else y
    y.float().square().mean().backward()
    return [y, x.grad, *(each.grad for each in layer.parameters())]


def with_lt(operation):
    torch.backends.cuda.preferred_blas_library("cublaslt")
    try:
        return operation()
    finally:
        torch.backends.cuda.preferred_blas_library("cublas")


def tf32_matmul():
    torch.backends.cuda.matmul.allow_tf32 = True
    try:
        return random(512, 512) @ random(512, 512)
    finally:
        torch.backends.cuda.matmul.allow_tf32 = False


def fp8_matmul():
    a, b = (random(256, 256).to(torch.float8_e4m3fn) for _ in range(2))
    one = torch.ones((), device="cuda")
    return torch._scaled_mm(a, b.t(), one, one, out_dtype=BF16)


def fp8_rowwise_matmul():
    a, b = (random(256, 256).to(torch.float8_e4m3fn) for _ in range(2))
    return torch._scaled_mm(a, b.t(), random(256, 1), random(1, 256), out_dtype=BF16)


def attention(backend):
    q, k, v = (random(2, 4, 128, 64, dtype=HALF).requires_grad_() for _ in range(3))
    with sdpa_kernel(backend):
        y = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    y.float().square().sum().backward()
    return [y, k.grad, v.grad]


def positive_definite(n, dtype=FLOAT):
    a = random(n, n, dtype=dtype)
    return a @ a.mT + n * torch.eye(n, device="cuda")


def sparse(n):
    return (torch.randn(n, n) * (torch.rand(n, n) < 0.05)).round().cuda()


def semi_structured():
    mask = torch.tensor([1, 1, 0, 0], device="cuda").tile(128, 32)
    weights = torch._cslt_compress(random(128, 128, dtype=HALF) * mask)
    return torch._cslt_sparse_mm(weights, random(128, 128, dtype=HALF))


def training():
    layer = nn.TransformerEncoderLayer(64, 4, 128, batch_first=True).cuda()
    optimizer = torch.optim.AdamW(layer.parameters(), fused=True)
    for _ in range(3):
        optimizer.zero_grad()
        labels = torch.randint(64, (128,)).cuda()
        F.cross_entropy(layer(random(4, 32, 64)).flatten(0, 1), labels).backward()
        optimizer.step()
    return list(layer.parameters())


def nccl():
    store = dist.FileStore(tempfile.mktemp(), 1)
    dist.init_process_group("nccl", store=store, rank=0, world_size=1)
    summed, scaled = random(4096), random(4096)
    gathered, exchanged = torch.empty_like(summed), torch.empty_like(summed)
    dist.all_reduce(summed)
    # With one rank, only these two need a kernel of NCCL's.
    dist.all_reduce(scaled, op=dist._make_nccl_premul_sum(3.0))
    dist.all_to_all_single(exchanged, scaled)
    dist.all_gather_into_tensor(gathered, summed)
    torch.cuda.synchronize()
    dist.destroy_process_group()
    return [summed, scaled, gathered, exchanged]


OPERATIONS = {
    "matmul tf32": tf32_matmul,
    "matmul fp8": fp8_matmul,
    "matmul fp8 rowwise": fp8_rowwise_matmul,
    "matmul int8": lambda: torch._int_mm(*(random(64, 64).mul(9).to(torch.int8) for _ in "ab")),
    "matmul batched": lambda: random(16, 96, 80, dtype=HALF) @ random(16, 80, 33, dtype=HALF),
    "matrix times vector": lambda: random(999, 777) @ random(777),
    "conv1d": lambda: with_gradients(nn.Conv1d(16, 32, 5), random(4, 16, 100)),
    "conv3d": lambda: with_gradients(nn.Conv3d(8, 16, 3), random(2, 8, 12, 12, 12)),
    "conv2d transposed": lambda: with_gradients(nn.ConvTranspose2d(8, 8, 4, 2), random(2, 8, 9, 9)),
    "conv2d grouped": lambda: with_gradients(nn.Conv2d(32, 32, 3, groups=8), random(2, 32, 9, 9)),
    "batch norm": lambda: with_gradients(nn.BatchNorm2d(16), random(8, 16, 20, 20)),
    "layer norm": lambda: with_gradients(nn.LayerNorm(256), random(64, 256)),
    "max pool": lambda: with_gradients(nn.MaxPool2d(2), random(4, 8, 32, 32)),
    "fft of a prime length": lambda: torch.fft.fft(random(8, 1009, dtype=DOUBLE)),
    "fft half": lambda: torch.view_as_real(torch.fft.fft(random(8, 256, dtype=HALF))),
    "fft 2d and back": lambda: torch.fft.irfft2(torch.fft.rfft2(random(4, 120, 96))),
    "fft 3d": lambda: torch.fft.fftn(random(32, 32, 32)),
    "cholesky": lambda: torch.linalg.cholesky(positive_definite(200)),
    "eigh": lambda: torch.linalg.eigh(positive_definite(100, DOUBLE)),
    "svd": lambda: torch.linalg.svd(random(96, 64)),
    "qr": lambda: torch.linalg.qr(random(128, 64)),
    "solve": lambda: torch.linalg.solve(positive_definite(300), random(300, 4)),
    "inverse batched": lambda: torch.linalg.inv(random(32, 16, 16)),
    "least squares": lambda: torch.linalg.lstsq(random(64, 16), random(64, 2)).solution,
    "sparse csr times dense": lambda: sparse(256).to_sparse_csr() @ random(256, 64).round(),
    "sparse coo times dense": lambda: sparse(256).to_sparse() @ random(256, 64).round(),
    "sparse times sparse": lambda: sparse(128).to_sparse_csr() @ sparse(128).to_sparse_csr(),
    "sparse 2:4": semi_structured,
    "random normal": lambda: torch.randn(100_000, device="cuda"),
    "random permutation": lambda: torch.randperm(100_000, device="cuda"),
    "random multinomial": lambda: torch.multinomial(random(8, 500).abs(), 20),
    "dropout": lambda: F.dropout(random(100_000)),
    "sort": lambda: torch.sort(random(300_000), stable=True),
    "top k": lambda: torch.topk(random(64, 5000), 50),
    "unique": lambda: torch.unique(random(100_000).mul(50).int(), return_counts=True),
    "scan": lambda: random(300_000).mul(50).long().cumsum(0),
    "reductions": lambda: [(x := random(512, 999)).sum(1), x.std(0), x.argmax(1), x.softmax(1)],
    "elementwise": lambda: [(x := random(99_999)).exp(), x.erf(), x.lgamma(), F.gelu(x), x % 0.3],
    "indexing": lambda: random(999, 64)[torch.randint(999, (500,)).cuda()].tril().nonzero(),
    "training": training,
    "nccl": nccl,
}
for t in (HALF, BF16, FLOAT, DOUBLE, torch.complex64):
    OPERATIONS[f"matmul {t}"] = lambda t=t: random(512, 384, dtype=t) @ random(384, 256, dtype=t)
for t in (HALF, BF16, FLOAT):
    OPERATIONS[f"cublaslt linear {t}"] = lambda t=t: with_lt(
        lambda: with_gradients(nn.Linear(384, 256), random(512, 384, dtype=t))
    )
    OPERATIONS[f"conv2d {t}"] = lambda t=t: with_gradients(
        nn.Conv2d(32, 64, 3, padding=1), random(8, 32, 28, 28, dtype=t)
    )
for kind in (nn.RNN, nn.GRU, nn.LSTM):
    OPERATIONS[kind.__name__] = lambda kind=kind: with_gradients(kind(32, 64, 2), random(20, 8, 32))
for each in ("FLASH_ATTENTION", "EFFICIENT_ATTENTION", "CUDNN_ATTENTION", "MATH"):
    OPERATIONS[each.lower()] = lambda each=each: attention(getattr(SDPBackend, each))

for label, operation in OPERATIONS.items():
    torch.manual_seed(0)
    try:
        result = digest(operation())
    except Exception as error:  # noqa: BLE001 - any failure is an answer to compare
        result = f"error: {str(error).splitlines()[0][:150]}"
    print(label, result, sep="\t", flush=True)

with open("/proc/self/maps") as maps:
    mapped = set(re.findall(r"/\S*/(?:torch/lib|nvidia/\w+/lib)/\S+", maps.read()))
inside = {path for path in mapped if path.startswith(sys.argv[1])}
print("libraries", f"{len(inside)} from the folder; others: {sorted(mapped - inside)}", sep="\t")
