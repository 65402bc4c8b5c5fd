import shutil
from dataclasses import replace

import numpy as np
import pytest
import spacy
import torch
from barts import ROOT, random_checkpoint, random_labelled_windows, random_windows
from helpers import pipeline
from transformers import RobertaModel

from spacy_aaas import AaasError
from spacy_aaas.io.docbins import write_docs
from spacy_aaas.network.batch import Batch
from spacy_aaas.network.checkpoint import Calibration
from spacy_aaas.network.optimizing import Learner
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.training.distillation import scored_text as scored
from spacy_aaas.training.distillation.leaks import HeldOut
from spacy_aaas.training.distillation.student import distil
from spacy_aaas.training.distillation.teacher import Teacher, teacher_logits, teacher_steps
from spacy_aaas.training.distillation.unlabelled_text import sentences_in, unlabelled_sentences
from spacy_aaas.training.loop import load_trained, save_trained, train

TAUGHT_TEXT, TAUGHT_SCORES = "Rates strangled growth", np.array([0.05, 0.9, 0.3])


def train_teacher(teacher, labelled, *, epochs, progress=None):
    steps = train(Learner(teacher, teacher.loss), teacher_steps(labelled, epochs), "", progress)
    return (step.finishes_epoch for _, step in steps if step.finishes_epoch)


def weights_of(teacher):
    return [p.tolist() for p in teacher.parameters() if p.requires_grad]


@torch.no_grad()
def test_the_teacher_encodes_as_roberta_does(tiny_roberta):
    teacher, windows, outputs = Teacher(str(tiny_roberta)).eval(), random_windows(3), []
    teacher.encoder.register_forward_hook(lambda _, __, layers: outputs.append(layers[-1].cpu()))
    teacher(windows)
    batch = Batch.of(windows, torch.device("cpu"))
    roberta = RobertaModel.from_pretrained(tiny_roberta).eval()
    expected = roberta(batch.pieces[batch.padding.grid], batch.piece_mask).last_hidden_state
    assert torch.allclose(outputs[0], expected[batch.piece_mask], atol=0.005)


def test_the_teacher_learns_and_is_the_same_after_saving(tiny_roberta, tmp_path):
    torch.manual_seed(0)
    teacher, labelled = Teacher(str(tiny_roberta)), random_labelled_windows(2)
    before = teacher.loss(labelled).item()
    assert len(list(train_teacher(teacher, labelled, epochs=40))) == 40
    assert teacher.eval().loss(labelled).item() < 0.9 * before

    save_trained(Learner(teacher, teacher.loss), tmp_path / "teacher")
    reloaded, windows = Teacher(str(tiny_roberta)), [each.window for each in labelled]
    load_trained(Learner(reloaded, reloaded.loss), tmp_path / "teacher")
    first, second = (np.concatenate(teacher_logits(t, windows)) for t in (teacher, reloaded))
    assert first.tolist() == second.tolist()


@pytest.mark.parametrize(("seed", "first_epoch"), [(0, 26), (1, 1)])
def test_a_killed_run_goes_on_but_another_run_starts_afresh(
    tiny_roberta, tmp_path, seed, first_epoch
):
    labelled, progress = random_labelled_windows(1), tmp_path / "teacher.progress"
    torch.manual_seed(0)
    killed = Teacher(str(tiny_roberta))
    epochs = train_teacher(killed, labelled, epochs=30, progress=progress)
    weights_at = {next(epochs): weights_of(killed) for _ in range(27)}

    torch.manual_seed(seed)
    again, starts = Teacher(str(tiny_roberta)), []
    again.register_forward_pre_hook(lambda *_: starts.append(weights_of(again)))
    finished = list(train_teacher(again, labelled, epochs=30, progress=progress))
    assert finished == list(range(first_epoch, 31))
    assert (starts[0] == weights_at[25]) == (seed == 0)
    assert not progress.exists()


@pytest.fixture(scope="module")
def student(tiny_bart, parser):
    doc, logits = parser(TAUGHT_TEXT), np.log(TAUGHT_SCORES / (1 - TAUGHT_SCORES))
    doc.user_data = dict.fromkeys((scored.TEACHER, scored.STUDENT), logits)
    *_, (_, weights) = distil(random_checkpoint(tiny_bart), tiny_bart, [], [doc] * 4, epochs=150)
    return weights


def scores_with(weights):
    nlp = pipeline(runtime="torch")
    nlp.get_pipe("metaphor_generator").from_bytes(weights.to_bytes())
    return [token._.metaphor_score for token in nlp(TAUGHT_TEXT)]


def test_the_student_learns_the_teachers_probabilities_and_not_only_its_decisions(student):
    assert scores_with(student) == pytest.approx(TAUGHT_SCORES, abs=0.1)


def test_the_students_decoder_has_no_say_in_its_scores(student):
    biased = replace(student, tensors=student.tensors | {"label_bias": torch.tensor([9.0])})
    assert scores_with(biased) == scores_with(student)
    assert scores_with(replace(biased, calibration=Calibration())) != scores_with(student)


@pytest.mark.parametrize(
    ("sentence", "is_held_out"),
    [
        ("THE RUMOUR DIDN’T CATCH FIRE", True),
        ("The rumour did n't catch fire in the town that week .", True),
        ("A rumour did n't catch fire .", True),
        ("yes!", True),
        ("The wood will catch fire .", False),
        ("Yes , we can .", False),
    ],
)
def test_a_held_out_sentence_is_known_in_other_forms(sentence, is_held_out):
    assert (sentence in HeldOut(["The rumour did n't catch fire .", "Yes ."])) == is_held_out


def test_a_released_teacher_its_progress_and_its_scored_text_open(tmp_path):
    released, progress = ROOT / "tests/released/5cd9b57", tmp_path / "teacher.progress"
    teacher = Teacher(str(released / "roberta"))
    load_trained(Learner(teacher, teacher.loss), released / "teacher.safetensors")
    (doc,) = scored.read_scored(released / "scored.spacy", spacy.blank("en").vocab)
    stored = doc.user_data[scored.TEACHER].copy()
    scored.add_teacher_logits(teacher, [doc], PieceSplitter(released / "bart"))
    assert doc.user_data[scored.TEACHER] == pytest.approx(stored, abs=0.01)

    shutil.copy(released / progress.name, progress)
    torch.manual_seed(0)
    again = Teacher(str(released / "roberta"))
    epochs = train_teacher(again, random_labelled_windows(1), epochs=30, progress=progress)
    assert list(epochs) == [26, 27, 28, 29, 30]


def test_a_teacher_of_a_later_format_is_refused(tiny_roberta, tmp_path):
    teacher, path = Teacher(str(tiny_roberta)), tmp_path / "teacher"
    save_trained(Learner(teacher, teacher.loss), path)
    path.write_bytes(path.read_bytes().replace(b'version":"1"', b'version":"2"'))
    with pytest.raises(AaasError, match="teacher: format 2 is from a later release"):
        load_trained(Learner(teacher, teacher.loss), path)


def test_scored_text_of_another_format_is_refused(tmp_path):
    doc = spacy.blank("en")("Go")
    doc.user_data["format_version"] = 2
    write_docs(tmp_path / "text.spacy", [doc])
    with pytest.raises(AaasError, match=r"text\.spacy has format 2"):
        scored.read_scored(tmp_path / "text.spacy", doc.vocab)


def test_unlabelled_text_is_cleaned_and_a_missing_corpus_is_named(tmp_path, monkeypatch):
    nltk = pytest.importorskip("nltk", reason="the distil extra is not installed")
    brown = tmp_path / "corpora/brown"
    brown.mkdir(parents=True)
    (brown / "cats.txt").write_text("ca01 news\n")
    (brown / "ca01").write_text("``/`` Don't/do* go/vb ''/'' ?/. ?/.\n\nIt/pps is/bez Af/nn ./.\n")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(nltk, "download", lambda *_, **__: False)
    sentences = unlabelled_sentences(spacy.blank("en"), 100)
    assert [token.text for token in next(sentences)] == ['"', "Do", "n't", "go", '"', "?"]
    with pytest.raises(AaasError, match=r'"wordnet" is missing.*NLTK_DATA'):
        next(sentences)


def test_framenets_sentences_are_read_without_their_markup(tmp_path, monkeypatch):
    nltk = pytest.importorskip("nltk", reason="the distil extra is not installed")
    units = tmp_path / "corpora/framenet_v17/lu"
    units.mkdir(parents=True)
    (units / "lu1.xml").write_text("<sentence><text>`` Smith &amp; Sons sank ''</text></sentence>")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    assert list(sentences_in(spacy.blank("en"), "framenet_v17")) == ['" Smith & Sons sank "']
