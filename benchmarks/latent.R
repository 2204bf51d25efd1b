# Rscript latent.R FOLDER SECONDS
# TAM's latent regression, with the items fixed. FOLDER holds answers.csv, with every occasion's
# items side by side, covariates.csv, weights.csv and thresholds.csv.
# Prints the seconds of the fit and of its errors, 1 or 0 for whether it converged, and the coefficients.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(TAM))
read <- function(name) as.matrix(read.csv(file.path(arguments[1], name)))
answers <- read("answers.csv")
covariates <- read("covariates.csv")
weights <- read("weights.csv")[, 1]
thresholds <- read("thresholds.csv")

occasions <- ncol(answers) / nrow(thresholds)
xsi <- rep(t(thresholds), occasions)
loadings <- diag(occasions) %x% rep(1, nrow(thresholds))
control <- list()
if (occasions > 2) control$snodes <- 2000  # a full grid would be too large

fit <- function(iterations) {
  tam.mml(
    answers, Y = covariates, Q = loadings, pweights = weights, beta.fixed = FALSE,
    xsi.fixed = cbind(seq_along(xsi), xsi), verbose = FALSE,
    control = c(control, maxiter = iterations)
  )
}
# As many iterations as should fit the time limit, judging by a short run.
pace <- system.time(fit(4))[["elapsed"]] / 4
allowed <- max(5, min(1000, floor(as.numeric(arguments[2]) / pace)))
seconds <- system.time(result <- fit(allowed))[["elapsed"]]
# The coefficients' standard errors take a further call.
for_errors <- 0
if (occasions == 1) for_errors <- system.time(capture.output(tam.se(result)))[["elapsed"]]
cat(seconds, for_errors, as.integer(result$iter < allowed), result$beta, "\n")
