# Rscript linear.R PACKAGE [FOLDER]
# Prints the package's version; then the median seconds of a fit with standard errors; then the
# thresholds, item by item. FOLDER holds answers.csv, and may hold design.csv and weights.csv.
arguments <- commandArgs(trailingOnly = TRUE)
package <- arguments[1]
suppressMessages(library(package, character.only = TRUE))
cat(format(packageVersion(package)), "\n")
if (length(arguments) == 1) quit()

read_if_there <- function(name) {
  path <- file.path(arguments[2], name)
  if (file.exists(path)) read.csv(path)
}
answers <- as.matrix(read_if_there("answers.csv"))
design <- read_if_there("design.csv")
weights <- read_if_there("weights.csv")$weight
top <- max(answers, na.rm = TRUE)
steps <- function(sums) diff(rbind(0, matrix(sums, ncol = ncol(answers))))

# Both packages put a design on the betas, which are minus the running sums of the thresholds.
on_betas <- NULL
by_category <- NULL
if (!is.null(design)) {
  on_betas <- -apply(design[-(1:2)], 2, function(column) ave(column, design$item, FUN = cumsum))
  by_category <- array(0, c(ncol(answers), top + 1, ncol(on_betas)))
  by_category[, -1, ] <- aperm(array(on_betas, c(top, ncol(answers), ncol(on_betas))), c(2, 1, 3))
}

# From its own start at 0, eRm's LPCM can run off. So it is given a start: the log-odds of
# neighbouring categories, regressed on the design.
rough_start <- function() {
  counts <- apply(answers + 1, 2, tabulate, top + 1)
  unname(coef(lm(c(-diff(log(counts))) ~ as.matrix(design[-(1:2)])))[-1])
}

fit_erm <- function() {
  if (is.null(design)) return(if (top == 1) RM(answers) else PCM(answers))
  if (top == 1) LLTM(answers, on_betas) else LPCM(answers, on_betas, etaStart = rough_start())
}
fit_tam <- function() {
  if (is.null(design)) return(tam.mml(answers, pweights = weights, verbose = FALSE))
  # A design without an intercept needs a free mean.
  tam.mml(answers, A = by_category, beta.fixed = FALSE, pweights = weights, verbose = FALSE)
}
peer <- switch(package,
  eRm = list(fit = fit_erm, thresholds = function(m) steps(-m$betapar)),
  TAM = list(fit = fit_tam, thresholds = function(m) steps(-t(m$AXsi[, -1])))
)

times <- c()
sink(nullfile())
while (sum(times) < 1) {
  times <- c(times, sum(system.time(model <- peer$fit())[c("user.self", "sys.self")]))
}
sink()
cat(median(if (length(times) > 1) times[-1] else times), peer$thresholds(model), "\n")
