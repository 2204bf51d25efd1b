# Rscript fit.R PACKAGE [ANSWERS.csv]
# Prints the package's version; then the median seconds of a fit with standard errors, at its
# default settings; then the thresholds, item by item.
arguments <- commandArgs(trailingOnly = TRUE)
package <- arguments[1]
suppressMessages(library(package, character.only = TRUE))
cat(format(packageVersion(package)), "\n")
if (length(arguments) == 1) quit()

answers <- as.matrix(data.frame(read.csv(arguments[2], colClasses = "integer")))
binary <- max(answers, na.rm = TRUE) == 1
steps <- function(sums) diff(rbind(0, matrix(sums, ncol = ncol(answers))))
peer <- switch(package,
  dexter = list(
    fit = function() fit_enorm(answers),
    thresholds = function(m) with(coef(m), beta[order(match(item_id, colnames(answers)), item_score)])
  ),
  psychotools = list(
    fit = function() if (binary) raschmodel(answers) else pcmodel(answers),
    thresholds = function(m) steps(c(0, coef(m)))
  ),
  eRm = list(
    fit = function() if (binary) RM(answers) else PCM(answers),
    thresholds = function(m) steps(-m$betapar)
  ),
  TAM = list(
    fit = function() tam.mml(answers, verbose = FALSE),
    thresholds = function(m) m$xsi$xsi
  )
)

times <- c()
sink(nullfile())
while (sum(times) < 1) {
  start <- Sys.time()
  model <- peer$fit()
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
sink()
cat(median(if (length(times) > 1) times[-1] else times), peer$thresholds(model), "\n")
