"""From strides to the likeliest diseases and their severity."""
