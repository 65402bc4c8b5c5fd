import pytest
import torch
from barts import random_checkpoint, random_labelled_windows

from spacy_aaas.network.dropout import Dropout, set_dropout
from spacy_aaas.network.trainer import Trainer


@pytest.mark.skipif(not torch.cpu._is_avx2_supported(), reason="this CPU has no AVX2")
@pytest.mark.parametrize("gate", [True, False])
@pytest.mark.parametrize("amx", [True, False])
def test_rounding_gives_nearly_the_gradients_of_float32_under_the_same_names(
    tiny_bart, gate, amx, monkeypatch
):
    monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: amx)
    features = {**getattr(torch.cpu, "get_capabilities", dict)(), "avx512_bf16": False}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features, raising=False)

    def gradients(int8):
        start = random_checkpoint(tiny_bart, gate=gate)
        trainer = Trainer(start, tiny_bart, torch.device("cpu"), gamma=0.5, quantise=int8)
        trainer.add_gradients(random_labelled_windows(4), dropout=0.0)
        assert trainer.checkpoint().tensors.keys() == start.tensors.keys()
        named = trainer.network.named_parameters()
        return {name: p.grad for name, p in named if ".layers." in name and p.grad is not None}

    exact, rounded = gradients(False), gradients(True)
    for kind in (".down", ".up", "norm.weight"):
        names = [name for name in exact if name.endswith(kind)]
        a, b = (torch.cat([each[name].flatten() for name in names]) for each in (exact, rounded))
        assert 0 < (a - b).norm() / a.norm() < 0.1


@pytest.mark.parametrize("rate", [0.05, 0.1, 0.5])
def test_dropout_drops_its_share_keeps_the_mean_and_is_off_for_prediction(rate):
    torch.manual_seed(0)
    layer, ones = Dropout(), torch.ones(333, 301)
    set_dropout(layer, rate)
    dropped = layer(ones)
    assert (dropped == 0).float().mean() == pytest.approx(rate, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert torch.equal(layer.eval()(ones), ones)


def test_a_torch_without_the_int8_kernels_trains_in_float32(tiny_bart, monkeypatch, caplog):
    monkeypatch.delattr(torch.cpu, "_is_avx2_supported")
    monkeypatch.delattr(torch.cpu, "_is_amx_tile_supported")
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    trainer = Trainer(random_checkpoint(tiny_bart), tiny_bart, torch.device("cpu"), quantise=True)
    assert trainer.add_gradients(random_labelled_windows(2), dropout=0.0) > 0
    assert "Training in float32" in caplog.text
