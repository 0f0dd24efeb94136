"""A form as files that other programs open."""
