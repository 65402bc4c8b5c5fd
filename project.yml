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
  # true puts BART inside the package, for offline use.
  bundle_base: false

directories: ["assets", "corpus", "training", "metrics", "packages"]

workflows:
  all: [fetch, parser, convert, configure, train, calibrate, evaluate, package, summary]

commands:
  - name: fetch
    help: "Choose the corpus, and get and verify its files"
    # Never skipped, so that `auto` notices when VUA appears.
    no_skip: true
    script:
      - "python scripts/fetch.py ${vars.corpus} assets/${vars.corpus}.json"
    outputs:
      - "assets/${vars.corpus}.json"

  - name: parser
    help: "Install the parser if it is missing"
    no_skip: true
    script:
      - "python scripts/install_parser.py '${vars.parser}'"

  - name: convert
    help: "Write the corpus as .spacy files"
    script:
      - "python scripts/convert.py assets/${vars.corpus}.json corpus/${vars.corpus}"
    deps:
      - "assets/${vars.corpus}.json"
    outputs:
      - "corpus/${vars.corpus}"

  - name: configure
    help: "Fill in the training config for this corpus, parser and BART"
    script:
      - >-
        python scripts/configure.py assets/${vars.corpus}.json '${vars.config}'
        corpus/${vars.corpus} training/${vars.corpus}/config.cfg
        --parser '${vars.parser}' --base '${vars.base}'
    deps:
      - "assets/${vars.corpus}.json"
      - "${vars.config}"
    outputs:
      - "training/${vars.corpus}/config.cfg"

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
        python scripts/calibrate.py training/${vars.corpus}/uncalibrated/model-best
        corpus/${vars.corpus}/dev.spacy training/${vars.corpus}/model-best
    deps:
      - "training/${vars.corpus}/uncalibrated/model-best"
      - "corpus/${vars.corpus}/dev.spacy"
    outputs:
      - "training/${vars.corpus}/model-best"

  - name: evaluate
    help: "Score the model on the test sets"
    script:
      - >-
        python scripts/evaluate.py assets/${vars.corpus}.json training/${vars.corpus}/model-best
        corpus/${vars.corpus} metrics/${vars.corpus}.json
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
        python scripts/package.py assets/${vars.corpus}.json training/${vars.corpus}/model-best
        packages/${vars.corpus} --bundle-base ${vars.bundle_base}
    deps:
      - "assets/${vars.corpus}.json"
      - "training/${vars.corpus}/model-best"
    outputs:
      - "packages/${vars.corpus}"

  - name: summary
    help: "Print the scores, and say which corpus they come from"
    no_skip: true
    script:
      - "python scripts/summary.py metrics/${vars.corpus}.json"
    deps:
      - "metrics/${vars.corpus}.json"

  - name: ship
    help: "Make the weights trained on VUA the package's own"
    no_skip: true
    script:
      - "python scripts/ship.py assets/${vars.corpus}.json training/${vars.corpus}/model-best metrics/${vars.corpus}.json"
    deps:
      - "training/${vars.corpus}/model-best"
      - "metrics/${vars.corpus}.json"
