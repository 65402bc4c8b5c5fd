"""Turns the `device` setting into a torch device."""

import re

import torch

from spacy_aaas.errors import AaasError


def check_device_name(name: str) -> None:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise AaasError(f'device must be "auto", "cpu", "cuda" or "cuda:N", not "{name}".')


def choose_device(name: str) -> torch.device:
    """ "auto" is torch's current GPU, which `spacy.require_gpu` sets, or else the CPU."""
    check_device_name(name)
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise AaasError(f'device is "{name}", but torch finds no such GPU. Use "auto" or "cpu".')
    return device


def prefers_bfloat16(device: torch.device) -> bool:
    """GPUs have had bfloat16 in hardware since compute capability 8."""
    return device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8
