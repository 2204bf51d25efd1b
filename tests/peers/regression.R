# TAM's weighted latent regression on booklets.csv, with the items fixed. Writes regression.json.
library(jsonlite)
library(TAM)

answers <- read.csv("booklets.csv")
thresholds <- fromJSON("booklets.json", simplifyMatrix = FALSE)$cml$thresholds

# Simulated covariates that go with the scores, and weights that go with a covariate.
set.seed(1)
people <- nrow(answers)
standing <- as.vector(scale(rowMeans(answers, na.rm = TRUE)))
age <- round(40 + 5 * standing + rnorm(people, 0, 10))
urban <- as.integer(standing + rnorm(people) > 0)
weight <- round(runif(people, 0.2, 2) * (1 + urban), 2)

xsi <- unlist(thresholds)
fit <- tam.mml(
  answers, Y = cbind(age - 40, urban), pweights = weight, beta.fixed = FALSE,
  xsi.fixed = cbind(seq_along(xsi), xsi), verbose = FALSE,
  control = list(nodes = seq(-8, 8, len = 121), conv = 1e-8, convD = 1e-9, maxiter = 5000)
)
results <- list(
  version = as.character(packageVersion("TAM")),
  age_less_40 = age - 40, urban = urban, weight = weight,
  coefficients = as.vector(fit$beta), sd = sqrt(fit$variance[1, 1])
)
write_json(results, "regression.json", digits = 8, auto_unbox = TRUE)
