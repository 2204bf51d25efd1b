# Rscript linear.R
# Fits linear models with eRm to the simulated answers in the working folder, and stores each
# design matrix with its results in linear.json.
#
# The matrices are on Andrich's thresholds. eRm puts its matrix on the betas, which are minus the
# running sums of an item's thresholds.

# A row for each item and step, with made-up features of the items.
design_for <- function(answers) {
  tops <- apply(answers, 2, max, na.rm = TRUE)
  number <- rep(seq_along(tops), tops)
  step <- sequence(tops)
  design <- data.frame(
    item = colnames(answers)[number],
    step = step,
    position = number / 4,
    even = as.numeric(number %% 2 == 0),
    third = as.numeric(number %% 3 == 0)
  )
  if (max(tops) > 1) design$later_step <- step - 1
  if (max(tops) > 2) design$last_step <- as.numeric(step == tops[number])
  design
}

fit_linear <- function(name) {
  answers <- read.csv(paste0(name, ".csv"))
  design <- design_for(answers)
  on_betas <- -apply(design[-(1:2)], 2, function(column) ave(column, design$item, FUN = cumsum))
  fit <- if (max(design$step) == 1) eRm::LLTM(answers, on_betas) else eRm::LPCM(answers, on_betas)
  list(design = design, estimate = unname(fit$etapar), se = fit$se.eta, loglik = fit$loglik)
}

results <- sapply(c("rasch", "partial_credit", "rating_scale", "missing"), fit_linear, simplify = FALSE)
results$versions <- list(R = format(getRversion()), eRm = packageDescription("eRm")$Version)
jsonlite::write_json(results, "linear.json", dataframe = "columns", auto_unbox = TRUE, digits = 10)
