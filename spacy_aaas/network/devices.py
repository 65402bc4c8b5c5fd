"""Turns the `device` setting into a torch device."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from spacy_aaas.errors import AaasError


def check_device_name(name: str) -> None:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise AaasError(f'device must be "auto", "cpu", "cuda" or "cuda:N", not "{name}".')


def choose_device(name: str) -> torch.device:
    """ "auto" is torch's current GPU if that works here, or else the CPU."""
    check_device_name(name)
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    device = torch.device("cuda" if name == "auto" else name)
    if (device.index or 0) >= torch.cuda.device_count():
        raise AaasError(f'device is "{name}", but torch finds no such GPU. Use "auto" or "cpu".')
    if obstacle := _obstacle(device, os.getpid()):
        if name != "auto":
            raise AaasError(f'device is "{name}", but {obstacle}.')
        _say_once(f"Using the CPU, since {obstacle}.")
        return torch.device("cpu")
    return device


@cache
def _obstacle(device: torch.device, process: int) -> str | None:
    """Why a GPU that torch lists cannot be used by this process."""
    if torch.cuda._is_in_bad_fork():
        return (
            "this process was forked after CUDA had started, as by n_process. On a GPU leave "
            'n_process at 1, or call multiprocessing.set_start_method("spawn") first'
        )
    try:
        torch.ones(1, device=device).add(1).item()
    except (RuntimeError, AssertionError) as error:
        return f"this build of torch cannot run on the GPU ({str(error).splitlines()[0]})"
    return None


@cache
def _say_once(message: str) -> None:
    logging.getLogger("spacy_aaas").warning(message)


def attention_kernels() -> AbstractContextManager[None]:
    """All but cuDNN's, which plans each new shape at length. Our shapes rarely repeat."""
    kernels = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    return sdpa_kernel(kernels)


def prefers_bfloat16(device: torch.device) -> bool:
    """GPUs have had bfloat16 in hardware since compute capability 8."""
    return device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8


def is_bfloat16_cpu(device: torch.device) -> bool:
    """Whether it trains faster in bfloat16 than in int8, which has rounding to do first.

    Recent Xeons and AMD's do. An Intel CPU that has the instructions but no AMX is slower.
    """
    if device.type != "cpu":
        return False
    features: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    is_recent_amd = features.get("sse4a") and features.get("avx512_bf16")
    return bool(is_recent_amd) or getattr(torch.cpu, "_is_amx_tile_supported", bool)()


@contextmanager
def mixed_precision(device: torch.device, *, on_cpu: bool) -> Iterator[None]:
    """bfloat16 where it is fast. On a CPU only if that is asked for."""
    cpu_rounds = on_cpu and is_bfloat16_cpu(device)
    with (
        torch.autocast(device.type, torch.bfloat16, enabled=cpu_rounds or prefers_bfloat16(device)),
        # On a CPU the fused kernel's backward pass is several times slower in bfloat16.
        sdpa_kernel(SDPBackend.MATH) if cpu_rounds else attention_kernels(),
    ):
        yield
