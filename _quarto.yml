# Paths are relative to nbs/, which links to this file.
project:
  type: website
website:
  page-navigation: true
  navbar:
    search: true
    left:
      - {text: Book, href: notation.md}
      - {text: Python, href: reference/interface.md}
      - {text: Command line, href: reference/command-line.md}
  sidebar:
  - id: book
    style: floating
    collapse-level: 1
    contents:
      - index.ipynb
      - install.md
      - section: Tutorials
        contents:
          - tutorials/patient.ipynb
          - tutorials/caseload.ipynb
          - tutorials/spreadsheet.ipynb
          - tutorials/trial.ipynb
          - tutorials/manual.ipynb
          - tutorials/bank.ipynb
          - tutorials/booklets.ipynb
          - tutorials/years.ipynb
      - notation.md
      - sliders.md
      - section: 1. The model
        contents:
          - model/partial_credit.ipynb
          - model/gamma.ipynb
          - model/persons.ipynb
          - study/conversion.ipynb
      - section: 2. Did this person change?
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
      - section: 3. Beyond Fischer's paper
        contents:
          - change/blaker.ipynb
          - change/classical.ipynb
          - change/power.ipynb
          - change/planning.ipynb
          - change/groups.ipynb
          - change/reference.ipynb
          - change/points.ipynb
          - change/margin.ipynb
          - change/paired.ipynb
          - study/repetition.ipynb
          - change/scan.ipynb
          - change/sequential.ipynb
          - change/trend.ipynb
      - section: 4. What are the item parameters?
        contents:
          - calibration/cml.ipynb
          - model/given_score.ipynb
          - calibration/finite.ipynb
          - calibration/mml.ipynb
          - calibration/calibrate.ipynb
          - calibration/sandwich.ipynb
          - calibration/linear.ipynb
          - calibration/nesting.ipynb
          - calibration/splitting.ipynb
          - calibration/assignment.ipynb
          - calibration/targeting.ipynb
          - calibration/multistage.ipynb
      - section: 5. Does the model hold?
        contents:
          - calibration/item_analysis.ipynb
          - calibration/dif.ipynb
          - calibration/residuals.ipynb
          - calibration/dependence.ipynb
          - calibration/dimensions.ipynb
          - calibration/aberrance.ipynb
          - calibration/nonuniform.ipynb
          - calibration/conditioning.ipynb
      - section: 6. From one year to the next
        contents:
          - calibration/drift.ipynb
          - calibration/anchors.ipynb
          - calibration/linking.ipynb
          - calibration/equating.ipynb
      - section: 7. What does a design cost?
        contents:
          - design/booklets.ipynb
          - design/nuisance.ipynb
          - design/normalization.ipynb
          - design/populations.ipynb
          - design/information.ipynb
          - design/efficiency.ipynb
          - design/diagnostics.ipynb
          - design/known.ipynb
          - design/guesses.ipynb
          - study/routed_designs.ipynb
          - design/blueprint.ipynb
          - design/search.ipynb
          - design/limit.ipynb
          - design/gains.ipynb
          - calibration/loop.ipynb
      - section: 8. Did the treatment work?
        contents:
          - population/trials.ipynb
          - population/completed.ipynb
          - population/estimands.ipynb
          - population/entry.ipynb
          - population/responders.ipynb
          - population/sample_size.ipynb
          - population/surveys.ipynb
          - population/propagation.ipynb
      - section: The papers
        contents:
          - papers/index.md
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
          - reference/coming-from.md
      - inside.md
  - id: names
    style: floating
    contents:
      - section: Python interface
        href: reference/interface.md
        contents: reference/python/*.md
  # These notebooks are left out of the book's contents and its search. inside.md lists them.
  - id: plumbing
    style: floating
    collapse-level: 2
    contents:
      - section: Inside the package
        href: inside.md
        contents:
          - section: The model's kernels
            contents:
              - model/bank.ipynb
              - model/symmetric.ipynb
              - model/moments.ipynb
              - model/population.ipynb
          - section: Whether a fit can be made
            contents:
              - calibration/existence.ipynb
              - calibration/marginal_existence.ipynb
              - model/routing.ipynb
          - section: Fitting
            contents:
              - model/steps.ipynb
              - model/statistics.ipynb
              - calibration/models.ipynb
              - calibration/likelihood.ipynb
              - calibration/fitting.ipynb
              - calibration/weighting.ipynb
              - calibration/design_matrix.ipynb
              - model/copies.ipynb
              - calibration/result.ipynb
              - calibration/remarks.ipynb
              - calibration/path_sums.ipynb
              - model/cases.ipynb
              - model/fourier.ipynb
              - model/mixing.ipynb
              - model/simulation.ipynb
          - section: Behind the chapters
            contents:
              - appendix/conditional.ipynb
              - appendix/estimate.ipynb
              - appendix/tails.ipynb
              - appendix/randomized.ipynb
              - appendix/inference.ipynb
              - appendix/tables.ipynb
              - appendix/blaker.ipynb
              - appendix/classical.ipynb
              - appendix/power.ipynb
              - appendix/planning.ipynb
              - appendix/reference.ipynb
              - appendix/points.ipynb
              - appendix/margin.ipynb
              - appendix/paired.ipynb
              - appendix/repetition.ipynb
              - appendix/conversion.ipynb
              - appendix/booklets.ipynb
              - appendix/nuisance.ipynb
              - appendix/populations.ipynb
              - appendix/information.ipynb
              - appendix/diagnostics.ipynb
              - appendix/known.ipynb
              - appendix/guesses.ipynb
              - appendix/routed_designs.ipynb
              - appendix/blueprint.ipynb
              - appendix/search.ipynb
              - appendix/limit.ipynb
          - section: Large tables
            contents:
              - change/series.ipynb
              - change/shared_p.ipynb
              - change/shared_limits.ipynb
          - section: Making designs
            contents:
              - design/balanced.ipynb
              - design/rules.ipynb
              - design/assembly.ipynb
              - design/moves.ipynb
              - design/criterion.ipynb
              - design/shortlist.ipynb
              - design/annealing.ipynb
              - design/positions.ipynb
              - design/record.ipynb
              - design/ranking.ipynb
              - design/advice.ipynb
          - section: From answers to verdicts
            contents:
              - model/responses.ipynb
              - model/coding.ipynb
              - model/scoring.ipynb
              - model/keys.ipynb
              - model/recoding.ipynb
              - model/frames.ipynb
              - model/pairing.ipynb
              - model/groupings.ipynb
              - support/findings.ipynb
              - model/screening.ipynb
              - model/direction.ipynb
              - model/matching.ipynb
              - model/contradiction.ipynb
              - model/measures.ipynb
              - study/assess.ipynb
              - study/occasions.ipynb
              - study/comparison.ipynb
              - study/arms.ipynb
              - study/evidence.ipynb
              - study/verdicts.ipynb
              - study/extras.ipynb
              - study/notes.ipynb
              - study/score_tables.ipynb
              - study/results.ipynb
              - study/summaries.ipynb
              - change/stretches.ipynb
              - study/visits.ipynb
              - study/timeline.ipynb
              - study/bands.ipynb
              - study/attention.ipynb
              - study/monitoring.ipynb
              - study/course.ipynb
              - study/review.ipynb
              - calibration/invariance.ipynb
              - calibration/shifts.ipynb
              - calibration/checks.ipynb
          - section: The latent regression
            contents:
              - population/panel.ipynb
              - population/interpolation.ipynb
              - population/parameters.ipynb
              - population/curvature.ipynb
              - population/latent_fit.ipynb
              - population/influence.ipynb
              - population/courses.ipynb
              - study/waves.ipynb
              - study/covariates.ipynb
              - study/trial_design.ipynb
              - study/growth.ipynb
              - study/growth_result.ipynb
              - study/growth_notes.ipynb
              - study/conclusions.ipynb
              - study/arm_tables.ipynb
              - study/regression.ipynb
              - calibration/item_review.ipynb
          - section: Files
            contents:
              - files/answers.ipynb
              - files/text.ipynb
              - files/grids.ipynb
              - files/opening.ipynb
              - files/request.ipynb
              - files/headers.ipynb
              - files/sources.ipynb
              - files/value_labels.ipynb
              - files/columns.ipynb
              - files/shapes.ipynb
              - files/rows.ipynb
              - files/chronology.ipynb
              - files/person_columns.ipynb
              - files/accounts.ipynb
              - files/scorings.ipynb
              - files/design_matrices.ipynb
              - files/routings.ipynb
              - files/banks.ipynb
              - files/own_banks.ipynb
              - files/conventions.ipynb
              - files/parameter_tables.ipynb
              - files/exports.ipynb
              - files/listings.ipynb
              - files/layouts.ipynb
              - files/blueprints.ipynb
              - files/writing.ipynb
              - files/latex.ipynb
              - files/examples.ipynb
          - section: Pictures and reports
            contents:
              - report/changes.ipynb
              - report/trial_plots.ipynb
              - report/people.ipynb
              - report/table_plots.ipynb
              - report/items.ipynb
              - report/item_curves.ipynb
              - report/designs.ipynb
              - report/figures.ipynb
              - report/markup.ipynb
              - report/pages.ipynb
              - report/provenance.ipynb
              - report/change_page.ipynb
              - report/course_words.ipynb
              - report/course_chart.ipynb
              - report/course_page.ipynb
              - report/table_page.ipynb
              - report/calibration_page.ipynb
              - report/design_page.ipynb
          - section: Commands
            contents:
              - cli/app.ipynb
              - cli/common.ipynb
              - cli/outputs.ipynb
              - cli/flags.ipynb
              - cli/reading.ipynb
              - cli/demo_command.ipynb
              - cli/calibrate_command.ipynb
              - cli/fit_options.ipynb
              - cli/calibration_tables.ipynb
              - cli/link_command.ipynb
              - cli/equate_command.ipynb
              - cli/change_command.ipynb
              - cli/monitor_command.ipynb
              - cli/table_command.ipynb
              - cli/design_options.ipynb
              - cli/design_command.ipynb
              - cli/search_command.ipynb
          - section: Small tools
            contents:
              - support/roots.ipynb
              - support/maximize.ipynb
              - support/skew.ipynb
              - support/arrays.ipynb
              - support/graphs.ipynb
              - support/multiplicity.ipynb
              - support/errors.ipynb
              - support/cells.ipynb
              - support/names.ipynb
              - support/output.ipynb
              - support/display.ipynb
              - support/printed.ipynb
              - support/progress.ipynb
format:
  html:
    html-math-method: mathml
    toc: true
    grid: {sidebar-width: 225px, body-width: 900px, margin-width: 170px, gutter-width: 1em}
    code-overflow: wrap
    include-after-body: scripts.html
    code-summary: Code for the figure
    css: styles.css
metadata-files: [nbdev.yml]
