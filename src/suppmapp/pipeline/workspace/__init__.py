"""A folder with `config.yaml`, `data/` and `results/`, and the commands that look after it."""
