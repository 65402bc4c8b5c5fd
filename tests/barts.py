"""Random-weight BARTs and inputs, made without spaCy or a download."""

import csv
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import (
    BartConfig,
    BartModel,
    BertConfig,
    BertModel,
    PreTrainedTokenizerFast,
    RobertaConfig,
    RobertaForMaskedLM,
)

from spacy_aaas.network.building import new_network, trained_tensors
from spacy_aaas.network.checkpoint import Architecture, Calibration, Checkpoint
from spacy_aaas.network.windows import LabelledWindow, Window

ROOT = Path(__file__).parent.parent
PATTERNS = [
    *("T*-S-O-L", "T-S-O-L", "T*-S*-O-L", "T*-S*-O*-L"),
    *("S-T-O-L", "S*-T-O-L", "S*-T*-O-L", "S*-T*-O*-L"),
    *("T*-L", "S-S-T-T-O-O-L", "S*-S*-T*-T*-O*-O*-L"),
]


def save_bart(folder, *, seed=0, real_size=False):
    with (ROOT / "corpus/sample-source/train.csv").open(encoding="utf-8") as file:
        texts = [" " + row["sentence_txt"].replace("M_", "") for row in csv.DictReader(file)]
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        special_tokens=["<s>", "<pad>", "</s>", "<mask>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    width, layers, heads = (768, 6, 12) if real_size else (32, 2, 2)
    sizes = {"layers": layers, "attention_heads": heads, "ffn_dim": 4 * width}
    config = BartConfig(
        vocab_size=50_265 if real_size else tokenizer.get_vocab_size(),
        d_model=width,
        init_std=0.02 if real_size else 0.15,
        **{f"{part}_{key}": n for part in ("encoder", "decoder") for key, n in sizes.items()},
    )
    torch.manual_seed(seed)
    BartModel(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def random_checkpoint(folder, **settings):
    """Every trained tensor is disturbed, so that none can go unused without a test noticing."""
    torch.manual_seed(0)
    architecture = Architecture(**settings)
    network = new_network(architecture, folder)
    noise = 1 / network.embeddings.shape[1]
    tensors = {
        name: t + noise * torch.randn_like(t) for name, t in trained_tensors(network).items()
    }
    return Checkpoint(architecture, Calibration(), str(folder), network.base_sha256, 1, tensors)


def random_windows(n_windows, *, seed=0):
    random = np.random.default_rng(seed)
    windows = []
    for n in random.integers(2, 30, n_windows):
        pieces = [tuple(random.integers(4, 260, random.integers(1, 3)).tolist()) for _ in range(n)]
        arguments = random.integers(0, n + 1, (n, 2, 1)).repeat(3, axis=2)
        windows.append(Window(pieces, np.ones(n, bool), np.ones(n, bool), arguments))
    return windows


def random_labelled_windows(n_windows):
    random = np.random.default_rng(1)
    return [
        LabelledWindow(window, *random.integers(0, 2, (3, len(window.pieces))))
        for window in random_windows(n_windows)
    ]


def save_roberta(folder, bart_folder):
    """A tiny masked language model, with the tiny BART's pieces."""
    special = {
        "bos_token": "<s>",
        "eos_token": "</s>",
        "pad_token": "<pad>",
        "mask_token": "<mask>",
    }
    pieces = Tokenizer.from_file(str(bart_folder / "tokenizer.json"))
    pieces.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    pieces.decoder = decoders.ByteLevel()
    PreTrainedTokenizerFast(
        tokenizer_object=pieces, model_max_length=512, **special
    ).save_pretrained(folder)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 64,
    }
    torch.manual_seed(0)
    config = RobertaConfig(vocab_size=pieces.get_vocab_size(), max_position_embeddings=514, **sizes)
    RobertaForMaskedLM(config).save_pretrained(folder)
    return folder


def save_bert(folder, texts):
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = ["[PAD]", "[UNK]", "[MASK]", "[CLS]", "[SEP]"]
    trainer = trainers.WordPieceTrainer(special_tokens=special, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    sizes = {"num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=tokenizer.get_vocab_size(), hidden_size=32, initializer_range=0.15, **sizes
    )
    BertModel(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder
