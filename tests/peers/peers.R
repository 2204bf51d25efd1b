# Rscript peers.R [ANALYSIS...]
# Runs other programs on the simulated answers in the working folder, and stores their results for
# NAME.csv in NAME.json. It runs the named analyses, by default all, and keeps the others' results.
#
# Thresholds are Andrich's: log P(X = k) / P(X = k - 1) = theta - threshold[k].

top_scores <- function(answers) apply(answers, 2, max, na.rm = TRUE)

# The item of each threshold, with the thresholds in order of item and then of step.
item_of_threshold <- function(answers) rep(seq_len(ncol(answers)), top_scores(answers))

# A row for each item. I() keeps a row of one number an array in JSON.
by_item <- function(values, answers) {
  unname(lapply(split(unname(values), item_of_threshold(answers)), I))
}

versions <- function(...) {
  packages <- c(...)
  as.list(c(R = format(getRversion()), sapply(packages, packageDescription, fields = "Version")))
}

# dexter centres the thresholds on 0, and gives standard errors under that constraint.
cml <- function(answers) {
  fit <- dexter::fit_enorm(answers)
  items <- coef(fit)
  items <- items[order(match(items$item_id, colnames(answers)), items$item_score), ]
  list(
    versions = versions("dexter"),
    loglik = as.numeric(logLik(fit)),
    thresholds = by_item(items$beta, answers),
    se = by_item(items$SE_beta, answers)
  )
}

# threshpar centres them in the same way.
cml_rsm <- function(answers) {
  fit <- psychotools::rsmodel(answers, reltol = 1e-15, maxit = 5000)
  thresholds <- psychotools::threshpar(fit, type = "mode", vcov = TRUE)
  list(
    versions = versions("psychotools"),
    loglik = as.numeric(logLik(fit)),
    thresholds = by_item(unlist(thresholds), answers),
    se = by_item(sqrt(diag(vcov(thresholds))), answers)
  )
}

# TAM's standard errors leave out the covariances, so these are mirt's, by Oakes' method.
observed_information_se <- function(answers) {
  fit <- mirt::mirt(
    answers, 1, "Rasch",
    quadpts = 121, TOL = 1e-7, SE = TRUE, verbose = FALSE,
    technical = list(theta_lim = c(-15, 15), NCYCLES = 3000)
  )
  # Its parameters are the intercepts d, item by item, and last the variance.
  # An item's threshold k is d[k - 1] - d[k], with d[0] = 0.
  item <- item_of_threshold(answers)
  position <- seq_along(item)
  is_previous_step <- outer(position - 1, position, "==") & outer(item, item, "==")
  jacobian <- is_previous_step - diag(length(item))
  intercepts_cov <- mirt::extract.mirt(fit, "vcov")[position, position]
  sqrt(diag(jacobian %*% intercepts_cov %*% t(jacobian)))
}

# Both programs put the population's mean at 0. Their default grids and stopping rules are too
# coarse for a comparison to five decimals.
mml <- function(answers) {
  control <- list(
    nodes = seq(-15, 15, length.out = 241),
    conv = 1e-8, convD = 1e-9, convM = 1e-9, maxiter = 5000, Msteps = 10
  )
  fit <- TAM::tam.mml(answers, irtmodel = "PCM", control = control, verbose = FALSE)
  stopifnot(fit$iter < control$maxiter)
  list(
    versions = versions("TAM", "mirt"),
    loglik = -fit$deviance / 2,
    variance = as.numeric(fit$variance),
    thresholds = by_item(fit$xsi$xsi, answers),
    se_observed_information = by_item(observed_information_se(answers), answers)
  )
}

# TAM's Warm estimates at given thresholds, for one made-up person with each raw score.
tam_wle_by_score <- function(thresholds, top) {
  points_before_item <- cumsum(top) - top
  patterns <- t(sapply(0:sum(top), function(score) pmin(top, pmax(0, score - points_before_item))))
  fixed <- cbind(seq_along(thresholds), thresholds)
  fit <- TAM::tam.mml(patterns, irtmodel = "PCM", xsi.fixed = fixed, verbose = FALSE)
  TAM::tam.wle(fit, Msteps = 100, convM = 1e-10, progress = FALSE)
}

# Estimates for each raw score, at dexter's CML thresholds. An infinite one is stored as null.
# dexter defines the standard error of Warm's estimate otherwise, so that one is TAM's.
persons <- function(answers) {
  fit <- dexter::fit_enorm(answers)
  ml <- dexter::ability_tables(fit, method = "MLE")
  wle <- dexter::ability_tables(fit, method = "WLE")
  tam <- tam_wle_by_score(unlist(cml(answers)$thresholds), top_scores(answers))
  stopifnot(max(abs(tam$theta - wle$theta)) < 1e-6)
  list(
    versions = versions("dexter", "TAM"),
    ml = ml$theta,
    ml_se = ml$se,
    wle = wle$theta,
    wle_se = tam$error
  )
}

erm_fit <- function(answers) {
  if (all(top_scores(answers) == 1)) eRm::RM(answers) else eRm::PCM(answers)
}

# The low group has the raw scores up to and including the median.
andersen_lr <- function(answers) {
  test <- eRm::LRtest(erm_fit(answers), splitcr = "median")
  list(
    versions = versions("eRm"),
    LR = test$LR,
    df = test$df,
    p = test$pvalue,
    group_n = unname(sapply(test$X.list, nrow)),
    items_dropped = I(setdiff(colnames(answers), colnames(test$X.list$low)))
  )
}

# At the ML estimates of the people whose scores are not extreme.
item_fit <- function(answers) {
  fit <- eRm::itemfit(eRm::person.parameter(erm_fit(answers)))
  list(
    versions = versions("eRm"),
    infit_msq = unname(fit$i.infitMSQ),
    outfit_msq = unname(fit$i.outfitMSQ),
    infit_z = unname(fit$i.infitZ),
    outfit_z = unname(fit$i.outfitZ)
  )
}

complete <- c("rasch", "partial_credit", "rating_scale")
incomplete <- c("booklets", "missing")
data_sets <- list(
  cml = c(complete, incomplete),
  cml_rsm = c("rating_scale", "missing"),
  mml = c(complete, incomplete),
  persons = complete,
  andersen_lr = complete,
  item_fit = c(complete, incomplete)
)

analyses <- commandArgs(trailingOnly = TRUE)
if (length(analyses) == 0) analyses <- names(data_sets)
stopifnot(analyses %in% names(data_sets))

for (analysis in analyses) {
  for (name in data_sets[[analysis]]) {
    answers <- as.matrix(read.csv(paste0(name, ".csv")))
    path <- paste0(name, ".json")
    results <- if (file.exists(path)) jsonlite::read_json(path) else list()
    results[[analysis]] <- match.fun(analysis)(answers)
    jsonlite::write_json(
      results[intersect(names(data_sets), names(results))], path,
      auto_unbox = TRUE, digits = 10, na = "null", null = "null", pretty = TRUE
    )
  }
}
