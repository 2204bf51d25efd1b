# Paths are relative to nbs/, which links to this file.
project:
  type: website
website:
  page-navigation: true
  navbar:
    search: true
  sidebar:
    style: floating
    collapse-level: 1
    contents:
      - index.ipynb
      - section: The model
        contents:
          - model/bank.ipynb
          - model/symmetric.ipynb
          - model/simulation.ipynb
      - section: Did this person change?
        contents:
          - change/reliability.ipynb
          - change/conditional.ipynb
          - change/estimate.ipynb
          - change/tails.ipynb
          - change/randomized.ipynb
          - change/boundaries.ipynb
          - change/inference.ipynb
          - change/tables.ipynb
          - change/forms.ipynb
      - section: What are the item parameters?
        contents:
          - model/information.ipynb
          - calibration/existence.ipynb
          - calibration/cml.ipynb
          - calibration/assignment.ipynb
      - section: Real answers
        contents:
          - model/answers.ipynb
          - model/screening.ipynb
          - study.ipynb
      - section: The papers
        contents:
          - papers/fischer.ipynb
      - section: Reference
        contents:
          - reference/interface.md
          - reference/command-line.md
          - reference/formats.md
          - reference/limits.md
          - reference/validation.md
          - reference/speed.md
      - section: Supporting code
        contents:
          - support/roots.ipynb
          - support/arrays.ipynb
          - support/errors.ipynb
          - support/output.ipynb
          - files/tables.ipynb
          - files/answers.ipynb
          - files/banks.ipynb
          - files/examples.ipynb
          - report/plots.ipynb
          - cli.ipynb
format:
  html:
    html-math-method: mathml
    toc: true
    code-overflow: wrap
    code-summary: Code for the figure
    css: styles.css
metadata-files: [nbdev.yml]
