# Quick looks with base graphics. The report has the charts for a paper.

rising <- "#b5482a"
falling <- "#2f6c9e"

# The user's graphical parameters win.
draw <- function(how, defaults, ...) do.call(how, utils::modifyList(defaults, list(...)))

draw_bars <- function(values, genes, most, defaults, ...) {
  shown <- rev(utils::head(seq_along(values), most))
  if (length(shown) == 0) refuse("no gene was selected, so there is none to plot.")
  size <- min(0.9, 4.5 * graphics::par("pin")[2] / length(shown))
  margins <- graphics::par("mai")
  margins[2] <- min(max(graphics::strwidth(genes[shown], "inches", size)) + 0.4,
                    graphics::par("fin")[1] / 2)
  before <- graphics::par(mai = margins)
  on.exit(graphics::par(before))
  draw(graphics::barplot, utils::modifyList(list(
    height = values[shown], names.arg = genes[shown], horiz = TRUE, las = 1, border = NA,
    cex.names = size, col = ifelse(values[shown] > 0, rising, falling),
    xlim = range(pretty(c(0, values[shown])))
  ), defaults), ...)
}

plot.cosift <- function(x, which = c("genes", "ladder"), top = 20, ...) {
  if (match.arg(which) == "ladder") {
    draw_ladder(x, ...)
    return(invisible(x))
  }
  genes <- x$genes[order(-abs(as.double(x$genes$std_weight))), ]
  names <- genes$feature
  if (length(x$classes) > 2) names <- paste0(names, " (", genes$class, ")")
  draw_bars(genes$std_weight, names, top, list(xlab = paste0(
    "Weight per standard deviation", if (!is.null(x$positive)) paste(", towards", x$positive)
  )), ...)
  invisible(x)
}

draw_ladder <- function(fit, ...) {
  ladder <- fit[["ladder"]]
  if (!is.numeric(ladder$loss) || all(is.na(ladder$loss))) {
    refuse("this fit has no ladder. It comes from the method \"ladder\", without a fixed rung.")
  }
  draw(graphics::plot, list(
    x = ladder$size, y = ladder$loss, log = "x", type = "b", col = falling, las = 1,
    pch = ifelse(ladder$weight > 0, 19, 1), xlab = "Genes", ylab = "Held-out loss",
    sub = "Filled rungs are in the model. The line is the suggested size."
  ), ...)
  graphics::abline(v = fit$summary$results[[1]]$suggested_size, lty = 3)
}

plot.cv.cosift <- function(x, which = c("predictions", "genes"), top = 20, ...) {
  method <- x$metrics$method[1]
  if (match.arg(which) == "genes") {
    genes <- x$genes[x$genes$method == method, ]
    draw_bars(genes$frequency, genes$feature, top,
              list(xlab = "Share of folds that chose the gene", main = method, col = falling), ...)
    return(invisible(x))
  }
  held_out <- x$predictions[x$predictions$method == method & x$predictions[["repeat"]] == 1, ]
  defaults <- list(main = paste(method, "on held-out samples"), las = 1, col = falling)
  if (x$outcome == "classes") {
    draw_probabilities(held_out, x$positive, defaults, ...)
  } else if (x$outcome == "survival") {
    draw(graphics::plot, c(defaults, list(
      x = held_out$time, y = held_out$risk, pch = ifelse(held_out$event == 1, 19, 1),
      xlab = "Time (filled: event; open: censored)", ylab = "Risk (log hazard ratio)"
    )), ...)
  } else {
    draw(graphics::plot, c(defaults, list(x = held_out$response, y = held_out$predicted, pch = 19,
                                          xlab = "Observed", ylab = "Predicted")), ...)
    graphics::abline(0, 1, lty = 3)
  }
  invisible(x)
}

draw_probabilities <- function(held_out, positive, defaults, ...) {
  by_class <- lapply(stats::setNames(nm = levels(held_out$label)), function(class) {
    held_out[[paste0("p_", positive %||% class)]][held_out$label %in% class]
  })
  draw(graphics::boxplot, utils::modifyList(defaults, list(
    x = by_class, col = "grey92", ylim = c(0, 1), xlab = "True class",
    ylab = paste("Probability of", positive %||% "the true class")
  )), ...)
}

plot.cosift_select <- function(x, top = 20, ...) {
  method <- x$metrics$method[1]
  genes <- x$genes[x$genes$method == method, ]
  draw_bars(genes$score, genes$feature, top, list(xlab = "Score", main = method, col = falling),
            ...)
  invisible(x)
}
