title: "spacy-aaas: metaphor detection for spaCy"
description: >-
  Gets a corpus, then trains, calibrates, evaluates and packages a metaphor detector.
  Override a variable after the directory: `spacy project run all . --vars.corpus sample`.

vars:
  # "vua", "sample", or "auto": VUA if it can be had, and otherwise the sample.
  corpus: "auto"
  # A package name or a folder.
  parser: "en_core_web_sm"
  # A hub name or a folder.
  base: "facebook/bart-base"
  config: "configs/default.cfg"
  # mlm_augmenter's words to mask and substitutes for each. "auto" is the config's own, or 2 and 1
  # for the sample.
  j: "auto"
  k: "auto"
  mlm: "google-bert/bert-base-cased"
  roberta: "FacebookAI/roberta-base"
  # For distillation: a RoBERTa, and how many tokens of unlabelled text to choose from.
  teacher: "FacebookAI/roberta-large"
  tokens: 1000000
  todays_tokens: 700000
  # The narrow BERT that the small model starts from.
  small_encoder: "sentence-transformers/all-MiniLM-L6-v2"
  # true puts BART inside the package, for offline use.
  bundle_base: false

directories: ["assets", "corpus", "training", "metrics", "packages"]

workflows:
  all: [fetch, parser, convert, configure, train, calibrate, novelty, evaluate, package, summary]
  distilled:
    [fetch, parser, convert, configure, train, teach, choose-text, label, distil, convert-today,
     broaden, domains, novelty, evaluate, package, summary]
  # After `distilled`.
  second-teacher: [teach-today, label-today, distil-today, novelty, evaluate, package, summary]
  # After `second-teacher`.
  refined: [refine, novelty, evaluate, package, summary]
  # After `refined`.
  graded: [grade, novelty, evaluate, package, summary]
  # After `second-teacher`, whose scored text it learns from.
  small: [distil-small, evaluate-small]
  baseline: [fetch, convert, train-baseline]
  paper: [fetch, parser, convert, moh-x, trofi, augmentation, large, vua-verb, vua-verb-large, search, vua-search]
  study: [parser, run-study]

commands:
  - name: fetch
    help: "Choose the corpus, and get and verify its files"
    # Never skipped, so that `auto` notices when VUA appears.
    no_skip: true
    script:
      - "python -m spacy_aaas.cli.step corpus_choice:fetch ${vars.corpus} assets/${vars.corpus}.json"
    outputs:
      - "assets/${vars.corpus}.json"

  - name: parser
    help: "Install the parser if it is missing"
    no_skip: true
    script:
      - "python -m spacy_aaas.cli.step parser:install_parser '${vars.parser}'"

  - name: convert
    help: "Write the corpus as .spacy files"
    script:
      - "python -m spacy_aaas.cli.step conversion:convert assets/${vars.corpus}.json corpus/${vars.corpus}"
    deps:
      - "assets/${vars.corpus}.json"
    outputs:
      - "corpus/${vars.corpus}"

  - name: configure
    help: "Fill in the training config for this corpus, parser and BART"
    script:
      - >-
        python -m spacy_aaas.cli.step configuration:configure assets/${vars.corpus}.json '${vars.config}'
        corpus/${vars.corpus} training/${vars.corpus}/config.cfg
        '${vars.parser}' '${vars.base}'
        '${vars.mlm}' ${vars.j} ${vars.k}
    deps:
      - "assets/${vars.corpus}.json"
      - "${vars.config}"
    outputs:
      - "training/${vars.corpus}/config.cfg"

  - name: configs
    help: "Write out the configs that configs/variants.toml describes"
    no_skip: true
    script:
      - "python -m spacy_aaas.cli.step configuration:write_variants configs"

  - name: train
    help: "Train the model"
    script:
      - "python -m spacy train training/${vars.corpus}/config.cfg --output training/${vars.corpus}/uncalibrated"
    deps:
      - "training/${vars.corpus}/config.cfg"
      - "corpus/${vars.corpus}/train.spacy"
      - "corpus/${vars.corpus}/dev.spacy"
    outputs:
      - "training/${vars.corpus}/uncalibrated/model-best"

  - name: calibrate
    help: "Fit the probabilities and choose the threshold, on validation data"
    script:
      - >-
        python -m spacy_aaas calibrate training/${vars.corpus}/uncalibrated/model-best
        corpus/${vars.corpus}/dev.spacy -o training/${vars.corpus}/calibrated
    deps:
      - "training/${vars.corpus}/uncalibrated/model-best"
      - "corpus/${vars.corpus}/dev.spacy"
    outputs:
      - "training/${vars.corpus}/calibrated"

  - name: teach
    help: "Train the teacher on the gold labels"
    script:
      - >-
        python -m spacy_aaas.cli.step distilling:teach corpus/${vars.corpus} training/${vars.corpus}/teacher.safetensors
        '${vars.teacher}' '${vars.base}'
    deps:
      - "corpus/${vars.corpus}/train.spacy"
    outputs:
      - "training/${vars.corpus}/teacher.safetensors"

  - name: choose-text
    help: "Choose the unlabelled sentences that the model is least sure of"
    script:
      - >-
        python -m spacy_aaas.cli.step distilling:choose_text training/${vars.corpus}/uncalibrated/model-best
        corpus/${vars.corpus} training/${vars.corpus}/text.spacy
        '${vars.parser}' ${vars.tokens}
    deps:
      - "training/${vars.corpus}/uncalibrated/model-best"
      - "corpus/${vars.corpus}"
    outputs:
      - "training/${vars.corpus}/text.spacy"

  - name: label
    help: "Have the teacher score those sentences"
    script:
      - >-
        python -m spacy_aaas.cli.step distilling:label training/${vars.corpus}/text.spacy
        training/${vars.corpus}/teacher.safetensors training/${vars.corpus}/labelled
        '${vars.teacher}' '${vars.base}'
    deps:
      - "training/${vars.corpus}/text.spacy"
      - "training/${vars.corpus}/teacher.safetensors"
    outputs:
      - "training/${vars.corpus}/labelled"

  - name: distil
    help: "Train the model further on the teacher's scores, and calibrate it"
    script:
      - >-
        python -m spacy_aaas.cli.step distilling:train_student training/${vars.corpus}/uncalibrated/model-best corpus/${vars.corpus}
        training/${vars.corpus}/labelled training/${vars.corpus}/distilled '${vars.parser}'
      - >-
        python -m spacy_aaas calibrate training/${vars.corpus}/distilled
        corpus/${vars.corpus}/dev.spacy -o training/${vars.corpus}/calibrated
    deps:
      - "training/${vars.corpus}/uncalibrated/model-best"
      - "training/${vars.corpus}/labelled"
    outputs:
      - "training/${vars.corpus}/distilled"

  - name: convert-today
    help: "Write the corpora of today's English, and our model-written and model-labelled text, as .spacy files"
    script:
      - >-
        python -m spacy_aaas.cli.step todays_english:convert assets/${vars.corpus}.json
        corpus/${vars.corpus} corpus/${vars.corpus}-today
    deps:
      - "assets/${vars.corpus}.json"
      - "corpus/${vars.corpus}"
      - "corpus/model-written"
      - "corpus/model-labelled"
    outputs:
      - "corpus/${vars.corpus}-today"

  - name: broaden
    help: "Train the distilled model on those too, with one decoder layer"
    script:
      - >-
        python -m spacy_aaas.cli.step broadening_steps:broaden training/${vars.corpus}/distilled
        corpus/${vars.corpus}-today training/${vars.corpus}/wide '${vars.parser}'
    deps:
      - "training/${vars.corpus}/distilled"
      - "corpus/${vars.corpus}-today"
    outputs:
      - "training/${vars.corpus}/wide"

  - name: domains
    help: "Calibrate that model, and fit its source domains"
    script:
      - >-
        python -m spacy_aaas calibrate training/${vars.corpus}/wide
        corpus/${vars.corpus}/dev.spacy -o training/${vars.corpus}/wide-calibrated
      - >-
        python -m spacy_aaas.cli.step source_domains:add_domains assets/${vars.corpus}.json
        training/${vars.corpus}/wide-calibrated corpus/${vars.corpus}-today training/${vars.corpus}/calibrated
    deps:
      - "training/${vars.corpus}/wide"
      - "corpus/${vars.corpus}-today"
    outputs:
      - "training/${vars.corpus}/calibrated"

  - name: teach-today
    help: "Train a second teacher on all the corpora"
    script:
      - >-
        python -m spacy_aaas.cli.step broadening_steps:teach training/${vars.corpus}/distilled
        corpus/${vars.corpus}-today training/${vars.corpus}/todays-teacher.safetensors '${vars.teacher}'
    deps:
      - "training/${vars.corpus}/distilled"
      - "corpus/${vars.corpus}-today"
    outputs:
      - "training/${vars.corpus}/todays-teacher.safetensors"

  - name: label-today
    help: "Have the model score more text, and the second teacher what the model is least sure of"
    script:
      - >-
        python -m spacy_aaas.cli.step broadening_steps:choose_text training/${vars.corpus}/wide
        corpus/${vars.corpus} corpus/${vars.corpus}-today training/${vars.corpus}/todays-text
        '${vars.parser}' ${vars.todays_tokens}
      - >-
        python -m spacy_aaas.cli.step distilling:label training/${vars.corpus}/todays-text/chosen.spacy
        training/${vars.corpus}/todays-teacher.safetensors training/${vars.corpus}/todays-labelled
        '${vars.teacher}' '${vars.base}'
    deps:
      - "training/${vars.corpus}/wide"
      - "training/${vars.corpus}/todays-teacher.safetensors"
    outputs:
      - "training/${vars.corpus}/todays-labelled"

  - name: distil-today
    help: "Train the model on those scores, then calibrate it and fit its source domains"
    script:
      - >-
        python -m spacy_aaas.cli.step broadening_steps:distil training/${vars.corpus}/wide
        training/${vars.corpus}/todays-text training/${vars.corpus}/todays-labelled training/${vars.corpus}/taught
      - >-
        python -m spacy_aaas calibrate training/${vars.corpus}/taught
        corpus/${vars.corpus}/dev.spacy -o training/${vars.corpus}/taught
      - >-
        python -m spacy_aaas.cli.step source_domains:add_domains assets/${vars.corpus}.json
        training/${vars.corpus}/taught corpus/${vars.corpus}-today training/${vars.corpus}/calibrated
    deps:
      - "training/${vars.corpus}/wide"
      - "training/${vars.corpus}/todays-labelled"
    outputs:
      - "training/${vars.corpus}/calibrated"

  - name: refine
    help: "Train that model on a language model's labels too, then calibrate it and fit its source domains"
    script:
      - >-
        python -m spacy_aaas.cli.step broadening_steps:broaden training/${vars.corpus}/taught
        corpus/${vars.corpus}-today training/${vars.corpus}/refined '${vars.parser}' --recipe refined
      - >-
        python -m spacy_aaas calibrate training/${vars.corpus}/refined
        corpus/${vars.corpus}/dev.spacy -o training/${vars.corpus}/refined
      - >-
        python -m spacy_aaas.cli.step source_domains:add_domains assets/${vars.corpus}.json
        training/${vars.corpus}/refined corpus/${vars.corpus}-today training/${vars.corpus}/calibrated
    deps:
      - "training/${vars.corpus}/taught"
      - "corpus/${vars.corpus}-today"
    outputs:
      - "training/${vars.corpus}/calibrated"

  - name: grade
    help: "Train that model on a language model's grades for single words too, then calibrate it and fit its source domains"
    script:
      - >-
        python -m spacy_aaas.cli.step broadening_steps:broaden training/${vars.corpus}/refined
        corpus/${vars.corpus}-today training/${vars.corpus}/graded '${vars.parser}' --recipe graded
      - >-
        python -m spacy_aaas calibrate training/${vars.corpus}/graded
        corpus/${vars.corpus}/dev.spacy -o training/${vars.corpus}/graded
      - >-
        python -m spacy_aaas.cli.step source_domains:add_domains assets/${vars.corpus}.json
        training/${vars.corpus}/graded corpus/${vars.corpus}-today training/${vars.corpus}/calibrated
    deps:
      - "training/${vars.corpus}/refined"
      - "corpus/${vars.corpus}-today"
    outputs:
      - "training/${vars.corpus}/calibrated"

  - name: distil-small
    help: "Train the small model on the same scores and labels, then fit its probabilities, domains and novelty"
    script:
      - >-
        python -m spacy_aaas.cli.step broadening_steps:distil_small training/${vars.corpus}/todays-text
        training/${vars.corpus}/todays-labelled training/${vars.corpus}/small-base '${vars.small_encoder}'
      - >-
        python -m spacy_aaas.cli.step broadening_steps:broaden training/${vars.corpus}/small-base
        corpus/${vars.corpus}-today training/${vars.corpus}/small '${vars.parser}' --recipe shortened
        --teacher training/${vars.corpus}/taught
      - >-
        python -m spacy_aaas calibrate training/${vars.corpus}/small
        corpus/${vars.corpus}/dev.spacy -o training/${vars.corpus}/small
      - >-
        python -m spacy_aaas.cli.step source_domains:add_domains assets/${vars.corpus}.json
        training/${vars.corpus}/small corpus/${vars.corpus}-today training/${vars.corpus}/small
      - >-
        python -m spacy_aaas.cli.step novelty:add_novelty assets/${vars.corpus}.json training/${vars.corpus}/small
        training/${vars.corpus}/small metrics/${vars.corpus}-small-novelty.json
    deps:
      - "training/${vars.corpus}/todays-labelled"
      - "corpus/${vars.corpus}-today"
    outputs:
      - "training/${vars.corpus}/small"

  - name: evaluate-small
    help: "Score the small model on the test sets"
    script:
      - >-
        python -m spacy_aaas.cli.step scoring:score assets/${vars.corpus}.json training/${vars.corpus}/small
        corpus/${vars.corpus} corpus/${vars.corpus}-today metrics/${vars.corpus}-small.json
      - "python -m spacy_aaas.cli.step scoring:summary metrics/${vars.corpus}-small.json"
    deps:
      - "training/${vars.corpus}/small"
    outputs:
      - "metrics/${vars.corpus}-small.json"

  - name: topics
    help: "Fit the weights of the cues to a hit's topic, and make them the package's own"
    no_skip: true
    script:
      - >-
        python -m spacy_aaas.cli.step topic_cues:fit_topics assets/${vars.corpus}.json
        training/${vars.corpus}/model-best spacy_aaas/pipeline/shipped/topic-cues.json
    deps:
      - "training/${vars.corpus}/model-best"

  - name: novelty
    help: "Fit the novelty layer, where the corpus has novelty scores"
    script:
      - >-
        python -m spacy_aaas.cli.step novelty:add_novelty assets/${vars.corpus}.json training/${vars.corpus}/calibrated
        training/${vars.corpus}/model-best metrics/${vars.corpus}-novelty.json
    deps:
      - "assets/${vars.corpus}.json"
      - "training/${vars.corpus}/calibrated"
    outputs:
      - "training/${vars.corpus}/model-best"
      - "metrics/${vars.corpus}-novelty.json"

  - name: evaluate
    help: "Score the model on the test sets"
    script:
      - >-
        python -m spacy_aaas.cli.step scoring:score assets/${vars.corpus}.json training/${vars.corpus}/model-best
        corpus/${vars.corpus} corpus/${vars.corpus}-today metrics/${vars.corpus}.json
    deps:
      - "assets/${vars.corpus}.json"
      - "training/${vars.corpus}/model-best"
      - "corpus/${vars.corpus}"
    outputs:
      - "metrics/${vars.corpus}.json"

  - name: package
    help: "Build a wheel that spacy.load opens"
    script:
      - >-
        python -m spacy_aaas.cli.step release:build_wheel assets/${vars.corpus}.json training/${vars.corpus}/model-best
        packages/${vars.corpus} ${vars.bundle_base}
    deps:
      - "assets/${vars.corpus}.json"
      - "training/${vars.corpus}/model-best"
    outputs:
      - "packages/${vars.corpus}"

  - name: summary
    help: "Print the scores, and say which corpus they come from"
    no_skip: true
    script:
      - "python -m spacy_aaas.cli.step scoring:summary metrics/${vars.corpus}.json"
    deps:
      - "metrics/${vars.corpus}.json"

  - name: ship
    help: "Make the weights trained on VUA the package's own"
    no_skip: true
    script:
      - "python -m spacy_aaas.cli.step release:ship assets/${vars.corpus}.json training/${vars.corpus}/model-best metrics/${vars.corpus}.json metrics/${vars.corpus}-novelty.json"
    deps:
      - "training/${vars.corpus}/model-best"
      - "metrics/${vars.corpus}.json"

  - name: ship-small
    help: "Make the small model the package's own"
    no_skip: true
    script:
      - "python -m spacy_aaas.cli.step release:ship assets/${vars.corpus}.json training/${vars.corpus}/small metrics/${vars.corpus}-small.json metrics/${vars.corpus}-small-novelty.json"
    deps:
      - "training/${vars.corpus}/small"
      - "metrics/${vars.corpus}-small.json"

  - name: train-baseline
    help: "Train and score a RoBERTa token classifier on the same data"
    script:
      - >-
        python -m spacy_aaas.cli.step research.baseline:baseline assets/${vars.corpus}.json corpus/${vars.corpus}
        training/${vars.corpus}/baseline metrics/${vars.corpus}-baseline.json '${vars.roberta}'
    deps:
      - "configs/baseline.cfg"
      - "corpus/${vars.corpus}"
    outputs:
      - "metrics/${vars.corpus}-baseline.json"

  # The commands below keep their own finished runs.
  - name: moh-x
    help: "Ten-fold MOH-X: with adapters, with all of BART, and with the label head alone"
    no_skip: true
    script:
      - >-
        python -m spacy_aaas cross-validate configs/cpu/moh-x.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/chosen --set 'paths.parser=${vars.parser}'
      - >-
        python -m spacy_aaas cross-validate configs/cpu/moh-x.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/full --set 'paths.parser=${vars.parser}'
        --set components.metaphor_generator.model.full_finetuning=true
        --set training.optimizer.learn_rate.initial_rate=0.00005
      - >-
        python -m spacy_aaas cross-validate configs/cpu/moh-x.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/head-alone --seeds 3 --set 'paths.parser=${vars.parser}'
        --set components.metaphor_generator.model.heads_only=true
      - >-
        python -m spacy_aaas cross-validate configs/cpu/moh-x.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/label-only --seeds 3 --set 'paths.parser=${vars.parser}'
        --set components.metaphor_generator.model.heads_only=true --set 'components.metaphor_generator.model.pattern=T*-L'
      - >-
        python -m spacy_aaas cross-validate configs/cpu/moh-x.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/augmented --seeds 3 --set 'paths.parser=${vars.parser}'
        --set components.metaphor_generator.model.heads_only=true --set corpora.train.j=1 --set corpora.train.k=4

  - name: trofi
    help: "Ten-fold TroFi, cut to clauses: plain, augmented, and with one head for all its verbs"
    no_skip: true
    script:
      - >-
        python -m spacy_aaas cross-validate configs/cpu/trofi.cfg corpus/${vars.corpus}/paper/trofi-clauses.spacy
        -o metrics/trofi/plain --seeds 3 --set 'paths.parser=${vars.parser}'
      - >-
        python -m spacy_aaas cross-validate configs/cpu/trofi.cfg corpus/${vars.corpus}/paper/trofi-clauses.spacy
        -o metrics/trofi/augmented --set 'paths.parser=${vars.parser}'
        --set corpora.train.j=1 --set corpora.train.k=2
      - >-
        python -m spacy_aaas cross-validate configs/cpu/trofi.cfg corpus/${vars.corpus}/paper/trofi-clauses.spacy
        -o metrics/trofi/shared-head --seeds 3 --set 'paths.parser=${vars.parser}'
        --set components.metaphor_generator.model.per_lemma=false

  - name: large
    help: "Ten-fold with a label head on BART-large: MOH-X, plain and augmented, and TroFi"
    no_skip: true
    script:
      - >-
        python -m spacy_aaas cross-validate configs/cpu/moh-x-large.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/large --seeds 3 --set 'paths.parser=${vars.parser}'
      - >-
        python -m spacy_aaas cross-validate configs/cpu/moh-x-large.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/large-augmented --seeds 3 --set 'paths.parser=${vars.parser}'
        --set corpora.train.j=1 --set corpora.train.k=4
      - >-
        python -m spacy_aaas cross-validate configs/cpu/trofi.cfg corpus/${vars.corpus}/paper/trofi-clauses.spacy
        -o metrics/trofi/large --set 'paths.parser=${vars.parser}' --set paths.base=facebook/bart-large-mnli

  - name: augmentation
    help: "What each way of labelling copies gains, with 100, 300, 1,000 and all labels"
    no_skip: true
    script:
      - >-
        python -m spacy_aaas.cli.step research.aaas_paper.augmentation_gain:measure
        configs/cpu/moh-x.cfg corpus/${vars.corpus}/test/moh-x.spacy
        metrics/moh-x/augmentation '${vars.parser}' 4 10
      - >-
        python -m spacy_aaas.cli.step research.aaas_paper.augmentation_gain:measure
        configs/cpu/trofi.cfg corpus/${vars.corpus}/paper/trofi-clauses.spacy
        metrics/trofi/augmentation '${vars.parser}' 2 5

  - name: longer
    help: "Ten-fold with adapters, for hours: MOH-X with generated arguments and augmented, and TroFi"
    no_skip: true
    script:
      - >-
        python -m spacy_aaas cross-validate configs/cpu/moh-x.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/plain --set 'paths.parser=${vars.parser}'
        --set 'components.metaphor_generator.model.pattern=T*-S-O-L'
      - >-
        python -m spacy_aaas cross-validate configs/cpu/moh-x.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/augmented-longer --set 'paths.parser=${vars.parser}'
        --set corpora.train.j=1 --set corpora.train.k=4
      - >-
        python -m spacy_aaas cross-validate configs/cpu/trofi.cfg corpus/${vars.corpus}/paper/trofi-clauses.spacy
        -o metrics/trofi/adapters --set 'paths.parser=${vars.parser}'
        --set components.metaphor_generator.model.heads_only=false

  - name: from-shipped
    help: "Ten-fold MOH-X and TroFi, starting from the shipped weights"
    no_skip: true
    script:
      - >-
        python -m spacy_aaas cross-validate configs/shipped/moh-x.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/from-shipped --seeds 3 --set 'paths.parser=${vars.parser}'
      - >-
        python -m spacy_aaas cross-validate configs/shipped/trofi.cfg corpus/${vars.corpus}/test/trofi.spacy
        -o metrics/trofi/from-shipped --set 'paths.parser=${vars.parser}'

  - name: vua-verb
    help: "VUA verb in the paper's setting: its split, given targets, no gate, beam 4"
    script:
      - >-
        python -m spacy train configs/cpu/vua-verb.cfg --output training/vua-verb
        --paths.train corpus/${vars.corpus}/paper/verb-train.spacy
        --paths.dev corpus/${vars.corpus}/paper/verb-dev.spacy --paths.parser '${vars.parser}'
      - >-
        python -m spacy_aaas calibrate training/vua-verb/model-last
        corpus/${vars.corpus}/paper/verb-dev.spacy -o training/vua-verb/calibrated
      - >-
        python -m spacy_aaas evaluate corpus/${vars.corpus}/test/vua-verb.spacy
        --model training/vua-verb/calibrated -o metrics/vua-verb.json
    deps:
      - "configs/cpu/vua-verb.cfg"
      - "corpus/${vars.corpus}"
    outputs:
      - "metrics/vua-verb.json"

  - name: vua-verb-large
    help: "The same with BART-large"
    script:
      - >-
        python -m spacy train configs/cpu/vua-verb-large.cfg --output training/vua-verb-large
        --paths.train corpus/${vars.corpus}/paper/verb-train.spacy
        --paths.dev corpus/${vars.corpus}/paper/verb-dev.spacy --paths.parser '${vars.parser}'
      - >-
        python -m spacy_aaas calibrate training/vua-verb-large/model-last
        corpus/${vars.corpus}/paper/verb-dev.spacy -o training/vua-verb-large/calibrated
      - >-
        python -m spacy_aaas evaluate corpus/${vars.corpus}/test/vua-verb.spacy
        --model training/vua-verb-large/calibrated -o metrics/vua-verb-large.json
    deps:
      - "configs/cpu/vua-verb-large.cfg"
      - "corpus/${vars.corpus}"
    outputs:
      - "metrics/vua-verb-large.json"

  - name: paper-split
    help: "The default model on the paper's all-POS training split alone, for as many epochs"
    script:
      - >-
        python -m spacy train configs/default.cfg --output training/paper-split/uncalibrated
        --paths.train corpus/${vars.corpus}/paper/all-pos-train.spacy
        --paths.dev corpus/${vars.corpus}/paper/all-pos-dev.spacy --paths.parser '${vars.parser}'
        --training.max_steps 1000 --training.eval_frequency 1000
        --components.metaphor_generator.model.train_in_int8 true
      - >-
        python -m spacy_aaas calibrate training/paper-split/uncalibrated/model-last
        corpus/${vars.corpus}/paper/all-pos-dev.spacy -o training/paper-split/model
      - >-
        python -m spacy_aaas evaluate corpus/${vars.corpus}/test/vua-all-pos.spacy
        --model training/paper-split/model -o metrics/paper-split-all-pos.json
      - >-
        python -m spacy_aaas evaluate corpus/${vars.corpus}/test/vua-verb.spacy
        --model training/paper-split/model -o metrics/paper-split-verb.json
    deps:
      - "configs/default.cfg"
      - "corpus/${vars.corpus}"
    outputs:
      - "metrics/paper-split-all-pos.json"
      - "metrics/paper-split-verb.json"

  - name: search
    help: "Algorithm 1 on MOH-X: the eight patterns, then j and k, then gamma"
    no_skip: true
    script:
      - >-
        python -m spacy_aaas search configs/cpu/moh-x.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/search --use-folds 2 --set 'paths.parser=${vars.parser}'
      # That skips gamma if a pattern with every slot given wins.
      - >-
        python -m spacy_aaas search configs/cpu/moh-x.cfg corpus/${vars.corpus}/test/moh-x.spacy
        -o metrics/moh-x/gamma --use-folds 2 --set 'paths.parser=${vars.parser}'
        --patterns 'T*-S-O-L' -j 0

  - name: vua-search
    help: "Whether augmentation helps the default model, on a fifth of VUA"
    no_skip: true
    script:
      - >-
        python -m spacy_aaas search configs/default.cfg corpus/${vars.corpus}/paper/train-fifth.spacy
        --dev corpus/${vars.corpus}/dev.spacy -o metrics/vua-search --set 'paths.parser=${vars.parser}'
        --patterns 'T*-S-O-L' -j 1 -k 1 --gamma 0.25
        --set training.max_steps=150 --set training.eval_frequency=150
        --set training.optimizer.learn_rate.warmup_steps=15

  - name: run-study
    help: "Dunn's study of four systems, with the shipped model beside them"
    no_skip: true
    script:
      - "python -m spacy_aaas study --parser '${vars.parser}' --output metrics/study"
