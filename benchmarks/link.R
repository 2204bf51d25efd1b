# Fit each year's answers with TAM, and print the median seconds of its link alone.
suppressMessages(library(TAM))
fits <- lapply(commandArgs(trailingOnly = TRUE), function(path) {
  tam.mml(read.csv(path), verbose = FALSE)
})
link <- function() capture.output(tam.linking(fits, type = "Hae", verbose = FALSE))
cat(median(replicate(7, system.time(link())[["user.self"]])))
