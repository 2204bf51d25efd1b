# Writes the files in this folder: the item parameters of simulated answers, as R packages export them.
# Run it here as `Rscript make.R PACKAGE`, for each of eRm, psychotools, TAM and mirt.
# The committed files are from eRm 1.0-2, psychotools 0.7-2, TAM 4.3-25 and mirt 1.46.1.
#
# curves_PACKAGE.csv holds each package's own category probabilities at theta = 0. The log odds of
# neighbouring categories there are the thresholds, whatever the export's signs and layout.

package <- commandArgs(trailingOnly = TRUE)[1]
suppressMessages(library(package, character.only = TRUE))

set.seed(1)
theta <- rnorm(600)
answer <- function(thresholds) {
  scores <- 0:length(thresholds)
  draw <- function(level) sample(scores, 1, prob = exp(scores * level - cumsum(c(0, thresholds))))
  sapply(theta, draw)
}
simulate <- function(...) sapply(list(...), answer)

answers <- list(
  binary = simulate(a = -1.2, b = -0.4, c = 0.1, d = 0.6, e = 1.3),
  equal = simulate(a = c(-1.5, -0.2), b = c(-0.8, 0.6), c = c(-0.1, 0.9), d = c(0.3, 1.6)),
  mixed = simulate(a = c(-1, -0.1, 1.1), b = -0.7, c = c(0.2, 1.2), d = 0.8, e = c(-0.5, 0.4))
)
answers$binary_first <- answers$mixed[, c("b", "a", "c", "d", "e")]
answers$unused <- answers$equal
answers$unused[answers$unused[, "b"] == 1, "b"] <- 0  # b is scored 0 or 2

save <- function(name, x) write.csv(x, paste0(tolower(package), "_", name, ".csv"))
curves <- NULL
note_curve <- function(fit, item, p) {
  p <- p[!is.na(p) & p > 0]
  curves <<- rbind(curves, data.frame(fit, item, category = seq_along(p) - 1, p = unname(p)))
}

if (package == "eRm") {
  for (fit in c("binary", "mixed")) {
    m <- if (fit == "binary") RM(answers[[fit]]) else PCM(answers[[fit]])
    save(paste0(fit, "_betapar"), m$betapar)
    save(paste0(fit, "_minus_betapar"), -m$betapar)
    p <- eRm:::plist.internal(m, c(0, 0))
    for (i in seq_along(p)) note_curve(fit, colnames(m$X)[i], p[[i]][1, ])
  }
  save("mixed_threshtable", thresholds(m)$threshtable[[1]])
  save("mixed_threshtable_list", thresholds(m)$threshtable)
  save("mixed_threshpar", thresholds(m)$threshpar)
  save("mixed_etapar", m$etapar)
}

if (package == "psychotools") {
  for (fit in c("equal", "mixed", "binary_first")) {
    save(paste0(fit, "_coef"), coef(pcmodel(answers[[fit]])))
  }
  save("mixed_threshpar_matrix", coef(threshpar(pcmodel(answers$mixed)), type = "matrix"))
  save("unused_threshpar", coef(threshpar(suppressWarnings(pcmodel(answers$unused)))))
  m <- pcmodel(answers$equal)
  save("equal_threshpar", coef(threshpar(m)))
  save("equal_threshpar_matrix", coef(threshpar(m), type = "matrix"))
  save("equal_threshpar_relative", coef(threshpar(m, relative = TRUE), type = "matrix"))
  save("equal_threshpar_median", coef(threshpar(m, type = "median"), type = "matrix"))
  save("equal_threshpar_cumulative", coef(threshpar(m, cumulative = TRUE), type = "matrix"))
  p <- predict(m, newdata = 0)
  for (i in colnames(m$data)) note_curve("equal", i, p[1, startsWith(colnames(p), i)])
}

if (package == "TAM") {
  tam_fit <- function(fit, data, parts, estimator = tam.mml, ..., with_curves = TRUE) {
    m <- estimator(answers[[data]], ..., verbose = FALSE)
    for (part in parts) save(paste0(fit, "_", part), m[[part]])
    if (!with_curves) return(invisible(m))
    p <- IRT.irfprob(m)
    centre <- which.min(abs(attr(p, "theta")[, 1]))
    for (i in seq_len(dim(p)[1])) note_curve(fit, m$item$item[i], p[i, , centre])
    invisible(m)
  }
  tam_fit("binary", "binary", "item_irt")
  m <- tam_fit("pcm", "mixed", c("xsi", "item", "item_irt"), irtmodel = "PCM")
  save("pcm_thurstonian", tam.threshold(m))
  tam_fit("pcm2", "equal", "xsi", irtmodel = "PCM2")
  tam_fit("rsm", "mixed", c("xsi", "item"), irtmodel = "RSM")
  tam_fit("constrained", "equal", c("xsi", "item"), irtmodel = "PCM2", constraint = "items")
  tam_fit("unused", "unused", "item", irtmodel = "PCM")
  tam_fit("slopes", "equal", c("xsi", "item", "item_irt"), tam.mml.2pl, irtmodel = "GPCM",
          with_curves = FALSE)
  tam_fit("dimensions", "binary", "item", Q = cbind(c(1, 1, 1, 0, 0), c(0, 0, 0, 1, 1)),
          with_curves = FALSE)
  tam_fit("facet", "equal", "xsi", tam.mml.mfr, formulaA = ~ item + item:step + rater,
          facets = data.frame(rater = rep(c("x", "y", "z"), 200)), with_curves = FALSE)
}

if (package == "mirt") {
  mirt_fit <- function(fit, data, itemtype, model = 1, with_irt = TRUE, with_curves = TRUE) {
    m <- mirt(as.data.frame(answers[[data]]), model, itemtype, verbose = FALSE)
    save(paste0(fit, "_intercepts"), coef(m, simplify = TRUE)$items)
    if (with_irt) save(paste0(fit, "_irt"), coef(m, simplify = TRUE, IRTpars = TRUE)$items)
    if (!with_curves) return(invisible(m))
    for (i in colnames(answers[[data]])) note_curve(fit, i, probtrace(extract.item(m, i), 0)[1, ])
    invisible(m)
  }
  mirt_fit("binary", "binary", "Rasch")
  m <- mirt_fit("pcm", "mixed", "Rasch")
  save("pcm_whole", coef(m, simplify = TRUE))
  mirt_fit("rsm", "equal", "rsm", with_irt = FALSE)
  mirt_fit("slopes", "equal", "gpcm", with_curves = FALSE)
  unit_slopes <- function(count) {
    mirt.model(sprintf("F = 1-%1$d\nSTART = (1-%1$d, a1, 1)\nFIXED = (1-%1$d, a1)", count))
  }
  mirt_fit("graded", "equal", "graded", unit_slopes(4), with_curves = FALSE)
  mirt_fit("graded_mixed", "mixed", c("graded", "2PL", "graded", "2PL", "graded"), unit_slopes(5),
           with_irt = FALSE, with_curves = FALSE)
  mirt_fit("graded_rsm", "equal", "grsm", unit_slopes(4), with_irt = FALSE, with_curves = FALSE)
}

write.csv(curves, paste0("curves_", tolower(package), ".csv"), row.names = FALSE)
