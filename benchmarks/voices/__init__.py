"""Training the network that hears melody and bass, on music made up for the purpose."""
