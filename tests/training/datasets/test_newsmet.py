from spacy_aaas.training.datasets.newsmet import read_newsmet, read_variants


def test_a_headlines_variants_go_where_it_goes_and_are_trained_on_apart(tmp_path):
    header = "text,label,sample_type\n"
    rows = [
        "Senate grills bankers over fees,1,gold",
        "Senate questions bankers over fees,0,gold_plus",
        "Oil prices rise again,0,gold",
        "Oil prices soar again,1,gold_plus",
    ]
    (tmp_path / "train_goldplus.csv").write_text(header + "\n".join(rows))
    (tmp_path / "val_goldplus.csv").write_text(header + "Talks end,0,gold\nTalks die,1,gold_plus")

    def verbs(headlines):
        return {each.words[i]: label for each in headlines for i, label in each.labels}

    splits = read_newsmet(tmp_path)
    assert verbs(splits["dev"]) == {"grills": True, "questions": False}
    assert verbs(splits["train"]) == {"rise": False}
    assert verbs(read_variants(tmp_path)) == {"soar": True}
    assert verbs(splits["test"]) == {"end": False, "die": True}
