"""Form: the labelled sets, the fitting of the weights, and the scores."""
