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
      - section: Beyond the paper
        contents:
          - change/blaker.ipynb
          - change/classical.ipynb
          - change/power.ipynb
          - change/planning.ipynb
          - change/groups.ipynb
          - model/mixing.ipynb
          - change/means.ipynb
          - change/reference.ipynb
      - section: What are the item parameters?
        contents:
          - model/information.ipynb
          - model/population.ipynb
          - model/cases.ipynb
          - model/fourier.ipynb
          - model/steps.ipynb
          - calibration/parameters.ipynb
          - calibration/climbing.ipynb
          - calibration/existence.ipynb
          - calibration/cml.ipynb
          - calibration/mml.ipynb
          - calibration/calibrate.ipynb
          - calibration/assignment.ipynb
          - model/persons.ipynb
      - section: Does the model hold?
        contents:
          - calibration/groups.ipynb
          - calibration/residuals.ipynb
          - calibration/dependence.ipynb
          - calibration/checks.ipynb
          - report/items.ipynb
      - section: What does a design cost?
        contents:
          - design/booklets.ipynb
          - design/balanced.ipynb
          - design/nuisance.ipynb
          - design/normalization.ipynb
          - design/populations.ipynb
          - design/information.ipynb
          - design/diagnostics.ipynb
          - design/layouts.ipynb
          - design/search.ipynb
          - design/gains.ipynb
          - calibration/loop.ipynb
      - section: Real answers
        contents:
          - model/answers.ipynb
          - model/screening.ipynb
          - study/assess.ipynb
          - study/occasions.ipynb
          - study/verdicts.ipynb
          - study/extras.ipynb
          - study/results.ipynb
      - section: The papers
        contents:
          - papers/fischer.ipynb
          - papers/eggen_verhelst.ipynb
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
          - support/maximize.ipynb
          - support/skew.ipynb
          - support/arrays.ipynb
          - support/graphs.ipynb
          - support/multiplicity.ipynb
          - support/errors.ipynb
          - support/output.ipynb
          - support/display.ipynb
          - files/names.ipynb
          - files/text.ipynb
          - files/grids.ipynb
          - files/tables.ipynb
          - files/columns.ipynb
          - files/shapes.ipynb
          - files/rows.ipynb
          - files/scoring.ipynb
          - files/conventions.ipynb
          - files/exports.ipynb
          - files/listings.ipynb
          - files/writing.ipynb
          - files/answers.ipynb
          - files/banks.ipynb
          - files/layouts.ipynb
          - files/examples.ipynb
          - report/figures.ipynb
          - report/tables.ipynb
          - report/designs.ipynb
          - report/changes.ipynb
          - report/pages.ipynb
          - report/assessment.ipynb
          - report/manual.ipynb
          - report/items_page.ipynb
          - cli/app.ipynb
          - cli/common.ipynb
          - cli/reading.ipynb
          - cli/demo.ipynb
          - cli/calibrate.ipynb
          - cli/change.ipynb
          - cli/table.ipynb
          - cli/design.ipynb
format:
  html:
    html-math-method: mathml
    toc: true
    grid: {body-width: 900px}
    code-summary: Code for the figure
    css: styles.css
metadata-files: [nbdev.yml]
